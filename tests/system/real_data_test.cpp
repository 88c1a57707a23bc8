#include "engine/system/files.h"
#include "tests/support/cli.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <QRegularExpression>

using namespace headroom;
using namespace headroom::test;

namespace {

using NamedBoxes = std::multimap<std::string, Box>;

/// By image and class name.
NamedBoxes boxesOf(const Path& labels)
{
    const Dataset dataset = read(labels).dataset;
    const std::vector<std::string> names = dataset.classNames();
    NamedBoxes boxes;
    for (const Image& image : dataset.images) {
        for (const Annotation& annotation : image.annotations)
            boxes.emplace(toUtf8(image.file.stem()) + names.at(static_cast<std::size_t>(
                                                          dataset.labelOf(annotation.classId))),
                          annotation.shape.box);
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

/// How often `pattern` occurs in the files at or below `path` whose names match `names`.
qsizetype occurrences(const Path& path, const QString& names, const QString& pattern)
{
    qsizetype count = 0;
    for (const Path& file : fs::is_directory(path) ? filesBelow(path) : std::vector{path}) {
        if (pathToQString(file).contains(QRegularExpression(names)))
            count += toQString(readFile(file))
                         .count(QRegularExpression(pattern, QRegularExpression::MultilineOption));
    }
    return count;
}

void addSampleRows(const char* names, const char* pattern,
                   std::initializer_list<const char*> samples)
{
    for (const char* sample : samples)
        QTest::newRow(sample) << QString(names) << QString(pattern);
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

    void masksKeypointsAndRotatedBoxesComeWhole()
    {
        std::map<Split, std::pair<int, double>> masks;
        for (const Image& image : read(realData() / "nuclei").dataset.images) {
            for (const Annotation& object : image.annotations)
                masks[image.split] = {masks[image.split].first + 1,
                                      masks[image.split].second + object.shape.mask().area()};
        }
        QVERIFY(masks == decltype(masks)({{Split::Train, {6552, 1'213'863}},
                                          {Split::Val, {1213, 185'866}},
                                          {Split::Test, {1778, 282'813}}}));

        const auto countIn = [](const Dataset& dataset, const auto& has) {
            std::map<std::string, int> counts;
            for (const Image& image : dataset.images) {
                for (const Annotation& object : image.annotations)
                    counts[dataset.classWithId(object.classId).name] += has(object.shape) ? 1 : 0;
            }
            return toText(counts);
        };
        const Dataset tubes = read(realData() / "tubes").dataset;
        QCOMPARE(countIn(tubes, [](const Shape& shape) { return shape.keypoints().size() == 2; }),
                 R"({"tube":226})");
        QVERIFY(tubes.classes.at(0).skeleton == Skeleton({{"head", "tail"}, {{0, 1}}}));
        QCOMPARE(countIn(read(realData() / "thermal").dataset,
                         [](const Shape& shape) { return shape.rotated().has_value(); }),
                 R"({"Bicycle":554,"Car":719,"DontCare":7,"OtherVehicle":12,"Person":1168})");
    }

    void everyEncodingGivesTheSameBoxes()
    {
        const Path labels = realData() / "voc100/labels";
        const NamedBoxes voc = boxesOf(labels / "pascalvoc_format");
        QCOMPARE(voc.size(), 273U);
        for (const char* other :
             {"coco_format_v1", "coco_format_v2", "imagenet_format", "yolo_format", "cvat_format",
              "labelme_format", "openimages_format", "../."})
            QVERIFY2(
                std::ranges::is_permutation(voc, boxesOf(labels / other), sameWithinAHundredth),
                other);
    }

    void samplesHaveAsManyBoxesAsTheirTextShows_data()
    {
        QTest::addColumn<QString>("names");
        QTest::addColumn<QString>("pattern");
        addSampleRows("(instances_|annotations\\.).*json$", "\"bbox\"",
                      {"datumaro/kaggle_dataset/relaxed_coco", "datumaro/coco_dataset/coco",
                       "datumaro/coco_dataset/coco_instances",
                       "datumaro/coco_dataset/coco_roboflow", "datumaro/coco_dataset/mmdet_coco",
                       "datumaro/roboflow_dataset/coco", "roboflow/sharks-tiny-coco"});
        addSampleRows("xml$", "<object>",
                      {"datumaro/kaggle_dataset/relaxed_voc1",
                       "datumaro/kaggle_dataset/relaxed_voc2", "datumaro/voc_dataset/voc_dataset1",
                       "datumaro/voc_dataset/voc_dataset3", "datumaro/roboflow_dataset/voc",
                       "roboflow/chess"});
        addSampleRows("txt$", "^\\d+ \\S+ \\S+ \\S+ \\S+",
                      {"datumaro/kaggle_dataset/relaxed_yolo", "datumaro/yolo_dataset/annotations",
                       "datumaro/yolo_dataset/labels", "datumaro/yolo_dataset/strict",
                       "datumaro/roboflow_dataset/yolo", "datumaro/roboflow_dataset/yolo_obb",
                       "roboflow/sharks-tiny-yolov9", "labelimg/yolo-generated"});
        addSampleRows("json$", "\"coordinates\"",
                      {"datumaro/roboflow_dataset/createml", "roboflow/sharks-tiny-createml",
                       "labelimg/createml-generated"});
        addSampleRows("xml$", "<(box|polygon) (?![^>]*(outside=\"1\"|label=\"\"))",
                      {"datumaro/cvat_dataset/for_images/export_project",
                       "datumaro/cvat_dataset/for_images/export_task",
                       "datumaro/cvat_dataset/for_video"});
        addSampleRows("ann\\.csv$", "^\\d\\.jpg,", {"datumaro/kaggle_dataset/image_csv_det"});
    }

    void samplesHaveAsManyBoxesAsTheirTextShows()
    {
        QFETCH(const QString, names);
        QFETCH(const QString, pattern);
        const Path sample = realData() / "formats" / QTest::currentDataTag();
        QCOMPARE_GT(occurrences(sample, names, pattern), 0);
        QCOMPARE(std::ssize(boxesOf(sample)), occurrences(sample, names, pattern));
    }

    void samplesWithoutImagesSaySoAndImportWithStandIns()
    {
        const Scratch images;
        for (const char* name : {"image1.jpg", "image2.jpg", "image3.jpg", "train_10307.jpg",
                                 "train_10308.jpg", "train_10309.jpg", "train_10310.jpg"})
            images.writeImage(name, {2200, 2100});
        const Path samples = realData() / "formats";
        // Of the several annotations that the tasks of data.json have, one counts.
        for (const auto& [name, pattern, passedOver] :
             {std::tuple{"label-studio/data.json", "\"rectanglelabels\":", 2},
              {"label-studio/data_obb.json", "\"rectanglelabels\":", 0},
              {"label-studio/data_polygons.json", "\"polygonlabels\":", 0},
              {"roboflow/mosquitos/mosquitos.csv", "jpeg,", 0}}) {
            VERIFY_REFUSED("cannot find the image", read(samples / name));
            QCOMPARE(static_cast<qsizetype>(
                         readRequest({samples / name, images.path()}).dataset.boxCount()),
                     occurrences(samples / name, "", pattern) - passedOver);
        }
        VERIFY_REFUSED("cannot find the image",
                       read(samples / "datumaro/voc_dataset/voc_dataset2"));
        VERIFY_REFUSED("labels of whole images",
                       read(samples / "datumaro/roboflow_dataset/multiclass"));
        VERIFY_REFUSED("found no labels", read(samples / "roboflow/dict_names.yaml"));
    }

    void scoreMatchesPycocotools()
    {
        const Path folder = realData() / "coco-eval";
        for (const auto& [task, truth, found, figures, count] :
             {std::tuple("boxes", "truth.json", "detections.json", "expected.json", 12U),
              {"masks", "truth.json", "masks.json", "masks-expected.json", 12U},
              {"keypoints", "keypoints-truth.json", "keypoints.json", "keypoints-expected.json",
               10U}}) {
            const Json scores = runCli({"score", "--truth", folder / truth, "--detections",
                                        folder / found, "--task", task})
                                    .json;
            const Json expected = readJson(folder / figures);
            QCOMPARE(expected.size(), count);
            for (const auto& [key, value] : expected.items())
                QVERIFY2(std::abs(scores.at(key).get<double>() - value.get<double>()) < 1e-6,
                         (key + " of " + task).c_str());
        }
    }
};

QTEST_GUILESS_MAIN(RealDataTest)
#include "real_data_test.moc"
