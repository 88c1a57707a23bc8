#include "engine/catalogue/model_description.h"
#include "engine/system/files.h"
#include "engine/weights/hub.h"
#include "tests/support/fake_hub.h"
#include "tests/support/qt_test.h"

#include <QCryptographicHash>

using namespace headroom;
using namespace headroom::test;

namespace {

QByteArray content()
{
    QByteArray bytes;
    for (int number = 0; bytes.size() < 200'000; ++number)
        bytes += QByteArray::number(number);
    return bytes;
}

FakeHub::Answer announcing(const QByteArray& bytes)
{
    return FakeHub::status(
        302, "Location: /elsewhere\r\nX-Linked-Size: " + QByteArray::number(bytes.size()) +
                 "\r\nX-Linked-Etag: \"" +
                 QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex() + "\"\r\n");
}

/// A hub client with a server that follows a script.
struct Download {
    explicit Download(const QList<FakeHub::Answer>& script) : server(script) {}

    std::string fetch(const Monitor& monitor = {}) const
    {
        return readFile(hub.fetch(file, monitor));
    }

    Scratch scratch;
    FakeHub server;
    Hub hub{server.endpoint(), scratch.path(), false, std::chrono::milliseconds(1)};
    HubFile file{
        "maker/net", "v1", "w.bin",
        QCryptographicHash::hash(content(), QCryptographicHash::Sha256).toHex().toStdString(),
        content().size()};
};

std::string withHeader(const std::string& header, std::size_t dataBytes)
{
    std::string length(8, '\0');
    length[0] = static_cast<char>(header.size());
    return length + header + std::string(dataBytes, 'x');
}

} // namespace

class WeightsTest : public QObject {
    Q_OBJECT

private slots:
    void downloadsOnceAndReportsProgress()
    {
        const Download download(
            {FakeHub::status(302, "Location: /elsewhere\r\n"), FakeHub::serve(content())});
        Progress latest;
        QCOMPARE(download.fetch({.progress = [&](const Progress& now) { latest = now; }}),
                 content().toStdString());
        QCOMPARE(latest.total, content().size());
        QCOMPARE(download.fetch(), content().toStdString());
        QCOMPARE(download.server.requests(),
                 QStringList({"/maker/net/resolve/v1/w.bin", "/elsewhere"}));
    }

    void aFileWithoutAHashIsPinnedToWhatTheHubAnnounces()
    {
        Download download({FakeHub::status(200), announcing(content().replace('1', '2')),
                           FakeHub::serve(content()), announcing(content()),
                           FakeHub::serve(content())});
        download.file = {"maker/net", "main", "w.bin"};
        VERIFY_CONTAINS(errorOf([&] { download.fetch(); }).value().what(),
                        "does not report the file's size");
        VERIFY_CONTAINS(errorOf([&] { download.fetch(); }).value().what(), "wrong SHA-256");
        QCOMPARE(download.fetch(), content().toStdString());

        download.hub.offline = true;
        QCOMPARE(download.fetch(), content().toStdString());
        writeFile(download.hub.pathOf(download.file), "damaged");
        QVERIFY(errorOf([&] { download.fetch(); }));
    }

    void resumesAfterABrokenConnection()
    {
        // Qt may repeat a broken request by itself, so every answer from the start breaks off.
        const FakeHub::Answer answer = [](qsizetype offset) {
            return FakeHub::serve(content(), offset == 0 ? 70'000 : -1)(offset);
        };
        const Download download(QList<FakeHub::Answer>(5, answer));
        QCOMPARE(download.fetch(), content().toStdString());
        QVERIFY(download.server.requests().last().endsWith(" from 70000"));
    }

    void startsAgainIfTheRangeIsIgnored()
    {
        const Download download({FakeHub::serveIgnoringRange(content())});
        download.scratch.write("maker/net/w.bin.part", content().left(500).toStdString());
        QCOMPARE(download.fetch(), content().toStdString());
    }

    void replacesADamagedPartOrCopy()
    {
        const Download download({FakeHub::serve(content()), FakeHub::serve(content())});
        download.scratch.write("maker/net/w.bin.part", "damaged");
        download.scratch.write("maker/net/w.bin", "damaged");
        QCOMPARE(download.fetch(), content().toStdString());
    }

    void retriesABusyServer()
    {
        const Download download(
            {FakeHub::status(429), FakeHub::status(503), FakeHub::serve(content())});
        QCOMPARE(download.fetch(), content().toStdString());
    }

    void waitsAsLongAsABusyServerAsks_data()
    {
        QTest::addColumn<QByteArray>("header");
        QTest::addColumn<int>("seconds");
        QTest::newRow("hub") << QByteArray("RateLimit: \"resolvers\";r=0;t=45") << 45;
        QTest::newRow("mirror") << QByteArray("Retry-After: 30") << 30;
        QTest::newRow("too long") << QByteArray("Retry-After: 86400") << 300;
    }

    void waitsAsLongAsABusyServerAsks()
    {
        const QFETCH(QByteArray, header);
        const QFETCH(int, seconds);
        const Download download({FakeHub::status(429, header + "\r\n"), FakeHub::serve(content())});
        std::string notice;
        int polls = 0; // The usual delay here is over at the first one.
        const Monitor monitor{.notice = [&](const std::string& text) { notice = text; },
                              .stopRequested = [&] { return !notice.empty() && ++polls > 10; }};
        QCOMPARE(errorOf([&] { download.fetch(monitor); }).value().kind(), Error::Kind::Cancelled);
        QVERIFY2(contains(notice, "in " + formatDuration(seconds)), notice.c_str());
        QCOMPARE(download.server.requests().size(), 1);
    }

    void followsARenamedRepository()
    {
        const FakeHub::Answer renamed = FakeHub::status(307, "Location: /new/w.bin\r\n");
        Download download({renamed, FakeHub::status(429), announcing(content()), renamed,
                           FakeHub::serve(content())});
        download.file = {"old", "main", "w.bin"};
        QCOMPARE(download.fetch(), content().toStdString());
        QCOMPARE(download.server.requests(),
                 QStringList({"/old/resolve/main/w.bin", "/new/w.bin", "/new/w.bin",
                              "/old/resolve/main/w.bin", "/new/w.bin"}));

        Download circle(QList<FakeHub::Answer>(20, renamed));
        circle.file = download.file;
        VERIFY_CONTAINS(errorOf([&] { circle.fetch(); }).value().what(),
                        "redirects too many times");
    }

    void refusesTheWrongContent()
    {
        const Download download({FakeHub::serve(QByteArray(content().size(), 'x'))});
        VERIFY_CONTAINS(errorOf([&] { download.fetch(); }).value().what(), "SHA-256");
        QVERIFY(fs::is_empty(download.scratch / "maker/net"));
    }

    void saysWhyNothingArrives()
    {
        Download download({FakeHub::status(404)});
        const Error missing = errorOf([&] { download.fetch(); }).value();
        QCOMPARE(missing.kind(), Error::Kind::Offline);
        VERIFY_CONTAINS(missing.what(), "404");

        download.hub.offline = true;
        VERIFY_CONTAINS(errorOf([&] { download.fetch(); }).value().what(), "HF_HUB_OFFLINE");
        QCOMPARE(download.server.requests().size(), 1);
    }

    void aDownloadCanBeCancelled()
    {
        const Download download({FakeHub::serve(content())});
        const auto error = errorOf([&] { download.fetch({.stopRequested = [] { return true; }}); });
        QCOMPARE(error.value().kind(), Error::Kind::Cancelled);
    }

    void safetensorsKeepWhatWasWritten()
    {
        const Scratch scratch;
        const std::map<std::string, std::string> data{{"a", "12345678"}, {"b", ""}, {"c", "xy"}};
        writeSafetensors(
            scratch / "w", {{"a", {"F32", {2, 1}}}, {"b", {"F32", {0}}}, {"c", {"F16", {}}}},
            {{"note", "ü"}}, [&](const std::string& name) { return std::span(data.at(name)); });

        SafetensorsReader reader(scratch / "w");
        QCOMPARE(reader.metadata().at("note"), "ü");
        QCOMPARE(reader.layout("a").shape, std::vector<std::int64_t>({2, 1}));
        for (const auto& [name, bytes] : data) {
            std::string read(bytes.size(), '\0');
            reader.read(name, read);
            QCOMPARE(read, bytes);
        }
    }

    void damagedSafetensorsAreRefused()
    {
        const Scratch scratch;
        const auto open = [&](const std::string& bytes) {
            return SafetensorsReader(scratch.write("w", bytes));
        };
        const std::string sound = R"({"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}})";
        QVERIFY(open(withHeader(sound, 8)).contains("a"));
        VERIFY_REFUSED("7 bytes of data instead of 8", open(withHeader(sound, 7)));
        VERIFY_REFUSED("no header", open(""));
        VERIFY_REFUSED("no header", open("<html>Not found</html>"));
        VERIFY_REFUSED("pickle", open("PK\3\4 and so on"));
        VERIFY_REFUSED("malformed", open(withHeader("[1]", 0)));
        VERIFY_REFUSED("gaps", open(withHeader(
                                   R"({"a":{"dtype":"U8","shape":[2],"data_offsets":[1,3]}})", 3)));
        VERIFY_REFUSED(
            "impossible",
            open(withHeader(
                R"({"a":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}})",
                0)));
    }

    void aNewerCheckpointIsRefused()
    {
        const Scratch scratch;
        writeSafetensors(scratch / "w", {}, {{"headroom", R"({"version":4})"}}, {});
        VERIFY_REFUSED("a newer Headroom", ModelDescription::of(SafetensorsReader(scratch / "w")));
    }
};

QTEST_GUILESS_MAIN(WeightsTest)
#include "weights_test.moc"
