#include "engine/core/random.h"
#include "engine/system/file_lock.h"
#include "engine/system/files.h"
#include "engine/system/projects_folder.h"
#include "engine/system/working_set_estimate.h"
#include "engine/system/write_error.h"
#include "engine/text/text.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

#include <set>

using namespace headroom;
using namespace headroom::test;
using namespace std::string_literals;

class CoreTest : public QObject {
    Q_OBJECT

private slots:
    void errorIsOneSentence()
    {
        QCOMPARE(badInput("it is torn", "a/b.xml", "mend it").what(),
                 "a/b.xml: it is torn; mend it.");
        QCOMPARE(failure("it broke").what(), "It broke.");
        QCOMPARE(Error::from(std::runtime_error("cause\nframe #0")).what(), "Cause.");
    }

    void textIsDecodedToUtf8()
    {
        const Scratch scratch;
        const auto read = [&](const std::string& bytes) {
            return readText(scratch.write("a", bytes));
        };
        QCOMPARE(read("\xEF\xBB\xBFx\r\ny\rz"), "x\ny\nz");
        QCOMPARE(read("\xFF\xFEx\0\xE4\0"s), "xä");
        QCOMPARE(read("\xFE\xFF\0x\0\xE4"s), "xä");
        QCOMPARE(decodeText("\xE4\r\n", "ISO-8859-1", {}), "ä\n");
        VERIFY_REFUSED("Windows-1252", read("gr\xFCn"));
        VERIFY_REFUSED("no such file", readText(scratch / "absent"));
        VERIFY_REFUSED("is a folder", readText(scratch.path()));
    }

    void numbersAreReadInAnyLocale()
    {
        QCOMPARE(parseNumber(" 1,5 "), 1.5);
        QCOMPARE(parseNumber("+2.5E-1"), 0.25);
        for (const char* text : {"", "1.2.3", "12px", "1 2"})
            QVERIFY2(!parseNumber(text), text);
    }

    void anUncommittedWriteChangesNothing()
    {
        const Scratch scratch;
        const Path file = scratch.write("a", "old");
        AtomicFile(file).write("new");
        QCOMPARE(readFile(file), "old");
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
    }

    void onlyLeftoversAreRemoved()
    {
        const Scratch scratch;
        const Path leftover = scratch.write("last.bin.aBcDeF", "");
        const std::array kept{scratch.write("last.bin", ""), scratch.write("last.bin.backup", ""),
                              scratch.write("last.bin.Backup", ""),
                              scratch.write("last.bin.BACKUP", "")};
        AtomicFile::removeLeftovers(kept[0]);
        QVERIFY(!fs::exists(leftover));
        for (const Path& file : kept)
            QVERIFY(fs::exists(file));
    }

    void aFullDiskIsKnownByItsCode()
    {
        const std::error_code full = std::make_error_code(std::errc::no_space_on_device);
        QCOMPARE(cannotWrite("a", full).kind(), Error::Kind::DiskFull);
        QCOMPARE(cannotWrite("a", std::make_error_code(std::errc::permission_denied)).kind(),
                 Error::Kind::Failed);
        const Error ofACopy = Error::from(fs::filesystem_error("copy", "from", "to", full));
        QCOMPARE(ofACopy.kind(), Error::Kind::DiskFull);
        QCOMPARE(ofACopy.file(), Path("to"));

        const Scratch scratch;
        errno = ENOSPC; // As an earlier failure leaves it.
        QCOMPARE(errorOf([&] { writeFile(scratch.path(), "x"); }).value().kind(),
                 Error::Kind::Failed);
    }

    void trimmingDoesNotShrinkAProcess()
    {
        WorkingSetEstimate size;
        QCOMPARE(size.update(300, 200), 300);
        QCOMPARE(size.update(10, 200), 300);   // trimmed
        QCOMPARE(size.update(110, 300), 400);  // allocates and touches 100
        QCOMPARE(size.update(250, 300), 400);  // some pages come back
        QCOMPARE(size.update(250, 2300), 400); // commits 2000, and touches none
        QCOMPARE(size.update(200, 2200), 300); // frees 100, half of it paged out
        QCOMPARE(size.update(320, 2200), 320); // all is back, with more code
        QCOMPARE(size.peak(), 400);
    }

    void newProjectsStayOutOfSyncedDocuments()
    {
        const Scratch home;
        createFolder(home / "Dokumente");
        createFolder(home / "OneDrive/Documents");
        QCOMPARE(projectsFolderFor(home / "Dokumente", home.path()), home / "Dokumente/Headroom");
        QCOMPARE(projectsFolderFor(home / "OneDrive/Documents", home.path()), home / "Headroom");
#ifndef Q_OS_WIN
        fs::create_directory_symlink(home / "OneDrive/Documents", home / "Documents");
        QCOMPARE(projectsFolderFor(home / "Documents", home.path()), home / "Headroom");
#endif
    }

    void aLockHasOneHolder()
    {
        const Scratch scratch;
        // As a killed holder leaves it.
        scratch.write("lock", "");
        std::optional<FileLock> lock = FileLock::acquire(scratch / "lock");
        QVERIFY(lock);
        QVERIFY(!FileLock::acquire(scratch / "lock"));
        lock.reset();
        QVERIFY(FileLock::acquire(scratch / "lock"));
    }

    void randomDependsOnItsWholeKeyAlone()
    {
        const auto first = [](std::initializer_list<std::int64_t> key) {
            return Random(key).uniform();
        };
        QCOMPARE(first({1, 2}), first({1, 2}));
        QCOMPARE(std::set({first({1, 2}), first({2, 1}), first({1, 3}), first({1, 2, 0})}).size(),
                 4U);
        // SplitMix64's published first output for the state 0.
        QCOMPARE(first({}), static_cast<double>(0xE220A8397B1DCDAFU) * 0x1p-64);
    }

    void aFalsePropertyIsFound()
    {
        QVERIFY(holdsForAllSeeds([](int seed) { RC_ASSERT(seed >= 0); }));
        QVERIFY(!holdsForAllSeeds([](int seed) { RC_ASSERT(seed % 7 != 0); }));
    }

    void amountsAreReadable()
    {
        QCOMPARE(formatBytes(640 * mebibyte), "640 MiB");
        QCOMPARE(formatBytes(1536 * mebibyte), "1.50 GiB");
        QCOMPARE(formatDuration(45), "45 s");
        QCOMPARE(formatDuration(11'100), "3 h 05 min");
    }
};

QTEST_GUILESS_MAIN(CoreTest)
#include "core_test.moc"
