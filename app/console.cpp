#include "app/console.h"

#include <unistd.h>

#include <QStringList>
#include <iostream>
#include <opencv2/core.hpp>

namespace tapcut {
namespace {

constexpr const char* kClearLine = "\r\033[K";

}  // namespace

ProgressBar::ProgressBar() : visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    if (visible_) std::cerr << kClearLine;
}

void ProgressBar::show(const std::string& step, double share) {
    constexpr int kWidth = 30;
    const std::lock_guard lock(mutex_);
    if (!visible_ || watch_.milliseconds() < lastDrawn_ + 100) return;
    lastDrawn_ = watch_.milliseconds();
    const int filled = std::clamp(cvRound(share * kWidth), 0, kWidth);
    std::cerr << text(kClearLine, "[", std::string(filled, '#'), std::string(kWidth - filled, '.'), "] ",
                      cvFloor(100 * share), "% ", cvRound(lastDrawn_ / 1000), " s  ", step);
}

void printNotes(const std::vector<std::string>& notes) {
    for (const std::string& note : notes) std::cerr << "tapcut: " << note << '\n';
}

std::string alignedTable(const std::vector<std::vector<std::string>>& rows) {
    std::vector<qsizetype> widths(rows.front().size());
    for (const std::vector<std::string>& row : rows) {
        for (size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], QString::fromStdString(row[column]).size());
    }
    QStringList lines;
    for (const std::vector<std::string>& row : rows) {
        QString line = QString::fromStdString(row[0]).leftJustified(widths[0]);
        for (size_t column = 1; column < row.size(); ++column)
            line += QString::fromStdString(row[column]).rightJustified(widths[column] + 2);
        lines << line;
    }
    return lines.join('\n').toStdString();
}

Json toJson(const Summary& summary) {
    return {{"method", nameOf(summary.method).option},
            {"iterations", summary.iterations},
            {"converged", summary.stop == Stop::Converged},
            {"device", summary.onGpu ? "cuda" : "cpu"}};
}

}  // namespace tapcut
