#include "engine/commands/datasets.h"
#include "tests/support/cli.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;

namespace {

using NamedBoxes = std::multimap<std::string, Box>;

/// By image and class name.
NamedBoxes boxesOf(const Path& labels)
{
    const Dataset dataset = readDataset({labels}, {}).dataset;
    const std::vector<std::string> names = dataset.classNames();
    NamedBoxes boxes;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations)
            boxes.emplace(toUtf8(image.file.stem()) + names.at(static_cast<std::size_t>(
                                                          dataset.labelOf(annotation.classId))),
                          annotation.box);
    }
    return boxes;
}

bool sameWithinAHundredth(const NamedBoxes::value_type& first, const NamedBoxes::value_type& second)
{
    const Box& a = first.second;
    const Box& b = second.second;
    return first.first == second.first &&
           std::max({std::abs(a.x - b.x), std::abs(a.y - b.y), std::abs(a.right() - b.right()),
                     std::abs(a.bottom() - b.bottom())}) < 0.01;
}

} // namespace

class RealDataTest : public QObject {
    Q_OBJECT

private slots:
    void init() { SKIP_WITHOUT_DATA(); }

    void datasetsGiveTheirKnownCounts_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("boxes");
        QTest::addColumn<int>("problems");
        QTest::addColumn<QList<int>>("splits");
        QTest::newRow("bccd") << "bccd" << 4886 << 2 << QList{205, 87, 72};
        QTest::newRow("cards") << "cards" << 670 << 0 << QList{296 - 44, 44, 67};
        QTest::newRow("aircraft") << "aircraft" << 937 + 217 << 1 << QList{32, 8, 0};
    }

    void datasetsGiveTheirKnownCounts()
    {
        QFETCH(const QString, name);
        const Scratch scratch;
        const Json report =
            runCli({"import", realData() / toPath(name), "--project", scratch / "p"}).json;
        QTEST(report.at("boxes").get<int>(), "boxes");
        QTEST(static_cast<int>(report.at("problems").size()), "problems");
        const Json splits = runCli({"info", scratch / "p"}).json.at("splits");
        QTEST(QList({splits["train"].get<int>(), splits["val"].get<int>(),
                     splits["test"].get<int>()}),
              "splits");
    }

    void vocCocoAndYoloGiveTheSameBoxes()
    {
        const Path labels = realData() / "voc100/labels";
        const NamedBoxes voc = boxesOf(labels / "pascalvoc_format");
        QCOMPARE(voc.size(), 273U);
        for (const char* other :
             {"coco_format_v1", "coco_format_v2", "imagenet_format", "yolo_format"})
            QVERIFY2(
                std::ranges::is_permutation(voc, boxesOf(labels / other), sameWithinAHundredth),
                other);
    }

    void scoreMatchesPycocotools()
    {
        const Path folder = realData() / "coco-eval";
        const Json scores = runCli({"score", "--truth", folder / "truth.json", "--detections",
                                    folder / "detections.json"})
                                .json;
        const Json expected = readJson(folder / "expected.json");
        QCOMPARE(expected.size(), 12U);
        for (const auto& [key, value] : expected.items())
            QVERIFY2(std::abs(scores.at(key).get<double>() - value.get<double>()) < 1e-6,
                     key.c_str());
    }
};

QTEST_GUILESS_MAIN(RealDataTest)
#include "real_data_test.moc"
