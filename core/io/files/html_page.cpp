#include "core/io/files/html_page.h"

#include <QString>
#include <array>
#include <iomanip>

namespace tapcut {
namespace {

constexpr const char* kStyle =
    "body{font:15px/1.5 system-ui,sans-serif;margin:2em auto;max-width:76em;padding:0 "
    "1em;color:#222;background:#fff}"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums}"
    "td,th{padding:.2em .8em;text-align:right;border-bottom:1px solid #ddd}"
    "td:first-child,th:first-child{text-align:left}"
    "figure{display:inline-block;vertical-align:top;margin:.3em;width:23em;overflow-wrap:anywhere}img{width:"
    "100%}"
    "svg{width:36em;max-width:100%;font-size:12px}";

// Okabe and Ito's palette, which colour-blind people can tell apart.
constexpr std::array kCurveColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9"};

std::string escaped(const std::string& words) {
    return QString::fromStdString(words).toHtmlEscaped().toStdString();
}

std::string label(double x, double y, const char* anchor, const std::string& words,
                  const char* colour = "#222") {
    return text("<text x='", x, "' y='", y, "' text-anchor='", anchor, "' fill='", colour, "'>",
                escaped(words), "</text>");
}

std::string gridLine(double x1, double y1, double x2, double y2) {
    return text("<path d='M", x1, " ", y1, "L", x2, " ", y2, "' stroke='#ddd'/>");
}

}  // namespace

HtmlPage::HtmlPage(const std::string& title)
    : html_(text("<!doctype html>\n<html lang=en><meta charset=utf-8><title>", escaped(title),
                 "</title><style>", kStyle, "</style>\n<h1>", escaped(title), "</h1>\n")) {}

void HtmlPage::heading(const std::string& words) {
    html_ += text("<h2>", escaped(words), "</h2>\n");
}

void HtmlPage::paragraph(const std::string& words) {
    html_ += text("<p>", escaped(words), "</p>\n");
}

void HtmlPage::table(const std::vector<std::vector<std::string>>& rows) {
    html_ += "<table>\n";
    for (const std::vector<std::string>& row : rows) {
        const char* cell = &row == &rows.front() ? "th" : "td";
        html_ += "<tr>";
        for (const std::string& words : row) html_ += text("<", cell, ">", escaped(words), "</", cell, ">");
        html_ += "</tr>\n";
    }
    html_ += "</table>\n";
}

void HtmlPage::figure(const Bytes& encoded, const char* format, const std::string& caption) {
    html_ += text("<figure><img alt=\"\" src=\"data:image/", format, ";base64,",
                  QByteArray::fromStdString(encoded).toBase64().constData(), "\"><figcaption>",
                  escaped(caption), "</figcaption></figure>\n");
}

void HtmlPage::chart(const std::vector<Curve>& curves, const std::string& xTitle, const std::string& yTitle) {
    const cv::Rect2d plot(50, 30, 370, 240);
    double first = HUGE_VAL;
    double last = -HUGE_VAL;
    double highest = 1e-9;
    for (const Curve& curve : curves) {
        for (const cv::Point2d point : curve.points) {
            first = std::min(first, std::floor(std::log10(point.x)));
            last = std::max(last, std::floor(std::log10(point.x)) + 1);
            highest = std::max(highest, point.y);
        }
    }
    double step = std::pow(10, std::floor(std::log10(highest / 2.5)));
    if (highest / step > 8) step *= highest / step > 16 ? 5 : 2;
    const int steps = cvCeil(highest / step);
    const auto across = [&](double decade) {
        return plot.x + plot.width * (decade - first) / (last - first);
    };
    const auto up = [&](double value) { return plot.br().y - plot.height * value / (steps * step); };

    html_ += "<svg viewBox='0 0 560 315' role='img'>";
    for (int decade = cvRound(first); decade <= last; ++decade) {
        html_ += gridLine(across(decade), plot.y, across(decade), plot.br().y) +
                 label(across(decade), plot.br().y + 16, "middle", text(std::pow(10, decade)));
    }
    for (int tick = 0; tick <= steps; ++tick) {
        html_ += gridLine(plot.x, up(tick * step), plot.br().x, up(tick * step)) +
                 label(plot.x - 6, up(tick * step) + 4, "end", text(tick * step));
    }
    html_ += label(plot.x + plot.width / 2, plot.br().y + 36, "middle", xTitle) +
             label(plot.x, plot.y - 12, "start", yTitle);
    for (int index = 0; const Curve& curve : curves) {
        const char* colour = kCurveColours[index % kCurveColours.size()];
        html_ += text("<polyline fill='none' stroke-width='2' stroke='", colour, "' points='");
        for (const cv::Point2d point : curve.points)
            html_ += text(across(std::log10(point.x)), ",", up(point.y), " ");
        html_ += "'/>" + label(plot.br().x + 12, plot.y + 10 + 18 * index++, "start", curve.name, colour);
    }
    html_ += "</svg>\n";
}

void HtmlPage::write(const Path& path) const {
    writeFile(path, html_ + "</html>\n");
}

}  // namespace tapcut
