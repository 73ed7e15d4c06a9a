// A report as one HTML file that needs no other file and no network.
#pragma once

#include <opencv2/core.hpp>

#include "core/io/files/files.h"

namespace tapcut {

struct Curve {
    std::string name;
    std::vector<cv::Point2d> points;
};

/// Every string is text, never markup.
class HtmlPage {
public:
    explicit HtmlPage(const std::string& title);

    void heading(const std::string& words);
    void paragraph(const std::string& words);

    /// The first row holds the headings.
    void table(const std::vector<std::vector<std::string>>& rows);

    /// Figures and charts that follow each other sit side by side.
    void figure(const Bytes& encoded, const char* format, const std::string& caption);

    /// The x axis is logarithmic.
    void chart(const std::vector<Curve>& curves, const std::string& xTitle, const std::string& yTitle);

    void write(const Path& path) const;

private:
    std::string html_;
};

}  // namespace tapcut
