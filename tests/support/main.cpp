// Usage: EXECUTABLE SUITE [Qt Test options]
#include <QApplication>
#include <QTemporaryDir>
#include <cstdio>

#include "tests/support/suite.h"

int main(int argc, char** argv) {
    const tapcut::test::Suites& suites = tapcut::test::suites();
    const auto suite = suites.find(argc > 1 ? argv[1] : "");
    if (suite == suites.end()) {
        for (const auto& [name, make] : suites) std::printf("%s\n", name.c_str());
        return 2;
    }
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Settings and rescued annotations must not reach the real home folder.
    const QTemporaryDir home;
    for (const char* name : {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"})
        qputenv(name, home.path().toUtf8());
    if (qEnvironmentVariableIsEmpty("TAPCUT_WEIGHTS")) qputenv("TAPCUT_WEIGHTS", TAPCUT_TEST_WEIGHTS);
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("tapcut");
    return QTest::qExec(suite->second().get(), argc - 1, argv + 1);
}
