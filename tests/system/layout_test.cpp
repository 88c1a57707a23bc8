#include "engine/formats/source.h"
#include "engine/text/text.h"
#include "tests/support/qt_test.h"

#include <QProcess>
#include <QRegularExpression>

using namespace headroom;
using namespace headroom::test;

namespace {

const Path root = pathFromUtf8(HEADROOM_SOURCE);

QStringList captures(const Path& file, const QString& pattern)
{
    QStringList found;
    const QRegularExpression expression(pattern, QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : expression.globalMatch(toQString(readText(file))))
        found << match.captured(1);
    return found;
}

QStringList includesOf(const QString& file)
{
    return captures(root / toPath(file), R"(^#include [<"](.+)[>"])");
}

/// What a file includes, directly or through Headroom's own headers.
QStringList allIncludesOf(const QString& file)
{
    QStringList all = includesOf(file);
    for (qsizetype next = 0; next < all.size(); ++next) {
        if (fs::is_regular_file(root / toPath(all[next]))) {
            all << includesOf(all[next]);
            all.removeDuplicates();
        }
    }
    return all;
}

QStringList sourcesIn(std::initializer_list<const char*> folders)
{
    QStringList files;
    for (const char* folder : folders) {
        for (const Path& file : filesBelow(root / folder)) {
            if (hasExtension(file, ".h") || hasExtension(file, ".cpp"))
                files << pathToQString(file.lexically_relative(root));
        }
    }
    return files;
}

/// Every library folder, such as "engine/core", in the order in which they may use each other.
QStringList layers()
{
    QStringList all;
    for (const QString top : {"engine", "ui"}) {
        for (const QString& folder :
             captures(root / toPath(top) / "CMakeLists.txt", R"(^add_subdirectory\((\w+)\))"))
            all << top + '/' + folder;
    }
    return all;
}

bool anyMatches(const QStringList& includes, const QString& pattern)
{
    return includes.indexOf(QRegularExpression(pattern)) >= 0;
}

} // namespace

class LayoutTest : public QObject {
    Q_OBJECT

private slots:
    void arrowsPointOneWay()
    {
        const QStringList order = layers();
        for (const QString& file : sourcesIn({"engine", "ui"})) {
            const qsizetype own = order.indexOf(file.section('/', 0, 1));
            QVERIFY2(own >= 0, qPrintable(file));
            for (const QString& included : includesOf(file))
                QVERIFY2(order.indexOf(included.section('/', 0, 1)) <= own &&
                             !anyMatches({included}, "(app|tests)/.*"),
                         qPrintable(file + " includes " + included));
        }
    }

    void libTorchStaysInNeuralAndApartFromQt()
    {
        int users = 0;
        for (const QString& file : sourcesIn({"app", "engine", "tests", "ui"})) {
            const QStringList includes = allIncludesOf(file);
            if (anyMatches(includes, "(torch|ATen|c10)/.*")) {
                ++users;
                QVERIFY2(anyMatches({file}, "\\w+/(neural|toy_model)/.*") &&
                             !anyMatches(includes, "Q.*"),
                         qPrintable(file));
            }
            QVERIFY2(!anyMatches(includes, "engine/neural/.*") ||
                         anyMatches({file}, "(\\w+/neural|app/worker|tests/toy_model)/.*"),
                     qPrintable(file));
        }
        QCOMPARE_GT(users, 0);
    }

    void theEngineLinksNoWindowSystem()
    {
        for (const QString& layer : layers().filter("engine/")) {
            for (const QString& module :
                 captures(root / toPath(layer) / "CMakeLists.txt", R"(Qt6::(\w+))"))
                QVERIFY2(QStringList({"Core", "Network"}).contains(module), qPrintable(layer));
        }
    }

    void theTrainingLoopNamesNoTaskAndTheCanvasNoTool()
    {
        QStringList loop = sourcesIn({"engine/neural/training"});
        loop.removeAll(
            "engine/neural/training/initial_network.cpp"); // It fits anchors to the boxes.
        QVERIFY(loop.contains("engine/neural/training/trainer.cpp"));
        for (const QString& file : loop)
            QCOMPARE(captures(root / toPath(file),
                              R"(\b(\w*Coco\w*|(Box|Mask|Keypoint)\w*|box_task|AP\d*|ap\d*)\b)"),
                     QStringList());
        for (const char* file : {"ui/annotate/canvas.h", "ui/annotate/canvas.cpp"})
            QCOMPARE(captures(root / file, R"(\b((?!add|m_)[A-Za-z]+_?[Tt]ool)\b)"), QStringList());
    }

    /// The window takes hints in parentheses out of the engine's messages; see `engineText`.
    void flagsAreNamedOnlyInHints()
    {
        const QRegularExpression seam(R"("\s+")");
        const QRegularExpression hint(R"( \((--|headroom )[a-z][^()]*\))");
        const QRegularExpression flag(R"re("[^"\n]*(?<=[ '`])(--|headroom )[a-z][^"\n]*")re");
        for (const QString& file : sourcesIn({"engine", "ui"})) {
            QString text = toQString(readText(root / toPath(file))).remove(seam);
            if (file.startsWith("engine/"))
                text.remove(hint);
            if (!file.endsWith("model_card.cpp")) // It is a file for programmers.
                QCOMPARE(flag.match(text).captured(), QString());
        }
    }

    void theSettingsPageIsCurrent()
    {
        QProcess program;
        program.start(QCoreApplication::applicationDirPath() + "/headroom", {"settings"});
        QVERIFY(program.waitForFinished());
        const std::string tables = program.readAllStandardOutput().replace("\r", "").toStdString();
        QVERIFY2(!tables.empty() && readText(root / "docs/settings.md").ends_with(tables),
                 "docs/settings.md must end with the output of 'headroom settings'");
    }
};

QTEST_GUILESS_MAIN(LayoutTest)
#include "layout_test.moc"
