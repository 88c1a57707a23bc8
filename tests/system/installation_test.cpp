#include "engine/core/version.h"
#include "engine/system/files.h"
#include "engine/system/platform.h"
#include "engine/system/process.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

/// An installation that holds the command line program and nothing else.
class BareInstallation {
public:
    BareInstallation()
    {
        createFolder(m_program.parent_path());
        fs::copy_file(programFolder() / m_program.filename(), m_program);
    }

    Outcome run(const QStringList& words) const
    {
        QProcess process;
        process.start(pathToQString(m_program), words + QStringList{"--json"});
        process.waitForFinished();
        return {process.exitCode(), parseJson(process.readAllStandardOutput().toStdString(), {}),
                process.readAllStandardError().toStdString()};
    }

    Scratch scratch;

private:
    Path m_program = scratch / "Headroom/bin" / programName("headroom");
};

} // namespace

class InstallationTest : public QObject {
    Q_OBJECT

private slots:
    void theSelfTestPasses()
    {
        const Outcome outcome = runCli({"doctor"});
        QVERIFY2(outcome.status == 0, toText(outcome.json).c_str());
        std::string summary;
        for (const Json& check : outcome.json.at("checks"))
            summary +=
                check["name"].get<std::string>() + ' ' + check["outcome"].get<std::string>() + '\n';
        QCOMPARE(summary,
                 "non-ASCII path passed\ntraining passed\nmemory cap passed\nrecovery passed\n"
                 "mixed precision skipped\nexport passed\n");
    }

    void aMissingWorkerIsNamed()
    {
        const Outcome outcome = BareInstallation().run({"doctor"});
        QCOMPARE(outcome.status, 1);
        const Json& training = outcome.json.at("checks").at(1);
        QCOMPARE(training["outcome"], "failed");
        VERIFY_CONTAINS(training["detail"].get<std::string>(), "headroom-worker");
    }

    void onlyThisReleasesCudaArchiveIsAdded()
    {
        const BareInstallation installation;
        const Scratch& scratch = installation.scratch;
        const std::string worker = "/bin/" + toUtf8(programName("headroom-worker"));
        const std::string folder = std::string("cuda-") + productVersion();
        const auto add = [&](const std::string& release, const std::string& content) {
            fs::remove(scratch / "a.zip");
            writeZip(scratch / "a.zip", {{release + worker, content}});
            return installation.run({"add-cuda", pathToQString(scratch / "a.zip")});
        };
        QCOMPARE(add(folder, "first").status, 0);
        QCOMPARE(add(folder, "second").status, 0);
        VERIFY_CONTAINS(add("cuda-0.0.1", "old").errors, "not the CUDA archive of Headroom");
        QCOMPARE(readFile(scratch / ("Headroom/" + folder + worker)), "second");
        QCOMPARE(std::distance(fs::directory_iterator(scratch / "Headroom"), {}), 2);
    }
};

QTEST_GUILESS_MAIN(InstallationTest)
#include "installation_test.moc"
