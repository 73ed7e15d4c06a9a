// Lets the Qt Test suites share one executable, which keeps linking short.
#pragma once

#include <QTest>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace tapcut::test {

using Suites = std::map<std::string, std::function<std::unique_ptr<QObject>()>>;

inline Suites& suites() {
    static Suites all;
    return all;
}

/// The message of what `action` throws; empty if it does not.
inline QString errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return QString::fromUtf8(error.what());
    }
    return {};
}

}  // namespace tapcut::test

#define TAPCUT_SUITE(Suite)                  \
    static const bool k##Suite##Registered = \
        tapcut::test::suites().emplace(#Suite, [] { return std::make_unique<Suite>(); }).second;

#define TAPCUT_BELOW(value, limit)                                                                \
    do {                                                                                          \
        const double lowSide = (value);                                                           \
        const double highSide = (limit);                                                          \
        QVERIFY2(lowSide < highSide,                                                              \
                 qPrintable(QString(#value " < " #limit ": %1, %2").arg(lowSide).arg(highSide))); \
    } while (false)

#define TAPCUT_CONTAINS(haystack, needle)                            \
    do {                                                             \
        const QString& wholeText = (haystack);                       \
        QVERIFY2(wholeText.contains(needle), qPrintable(wholeText)); \
    } while (false)
