#include "core/io/datasets/class_list.h"

#include <QRegularExpression>
#include <QRgb>

#include "core/annotate/classes.h"

namespace tapcut {

ClassList readClassList(const Path& path) {
    static const QRegularExpression coloured("^(.+?): *(\\d{1,3}), *(\\d{1,3}), *(\\d{1,3})(:.*)?$");
    ClassList list;
    for (const std::string& written : linesOf(readFile(path))) {
        const QString line = QString::fromStdString(written);
        const QRegularExpressionMatch match = coloured.match(line.trimmed());
        const std::string name = (match.hasMatch() ? match.captured(1) : line).trimmed().toStdString();
        if (name.empty() || name == kIgnoredClass || name.starts_with("# label:")) continue;
        if (match.hasMatch()) {
            const QRgb colour =
                qRgba(match.captured(2).toInt(), match.captured(3).toInt(), match.captured(4).toInt(), 0);
            list.indexOfColour.emplace(colour, list.names.size());
        }
        list.names.push_back(name);
    }
    return list;
}

bool soundsLikeBackground(const std::string& name) {
    static const QRegularExpression usual("^_*(back.?ground|bg|none|other|void|unlabell?ed)_*$",
                                          QRegularExpression::CaseInsensitiveOption);
    return usual.match(QString::fromStdString(name)).hasMatch();
}

}  // namespace tapcut
