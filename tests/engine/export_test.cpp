#include "engine/commands/project/contents.h"
#include "engine/dataset/dataset_json.h"
#include "engine/geometry/polygon.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Which pixels' centres it covers, as a hash.
std::size_t pixelsOf(const Mask& mask, Size size)
{
    std::string pixels;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            pixels += mask.contains({x + 0.5003, y + 0.5001}) ? '#' : ' ';
    }
    return std::hash<std::string>()(pixels);
}

/// Rounded to a hundredth of a pixel, and without what `losses` says became of the object.
std::string essenceOf(const Annotation& object, const Dataset& dataset, Size size,
                      const std::string& losses)
{
    const auto keeps = [&losses](const char* what) { return !contains(losses, what); };
    const auto spelled = [](const Polygon& points) {
        std::string text;
        for (const Point& point : points)
            text += std::format(" {:.2f},{:.2f}", point.x + 1e-5, point.y + 1e-5);
        return text;
    };
    const Shape& shape = object.shape;
    std::string text = std::format(
        "{}{} {} {}", object.classId, keeps("the boxes") ? spelled(shape.box.corners()) : "",
        object.crowd && keeps("crowd"), object.difficult && keeps("difficult"));
    if (keeps("masks") && keeps("rectangle in place") && keeps("no width"))
        text += std::format(" mask {}", pixelsOf(shape.mask(), size));
    if (shape.rotated() && keeps("rotated box"))
        text += " turned" + spelled(shape.rotated()->corners());
    const Skeleton& skeleton = dataset.classWithId(object.classId).skeleton;
    for (std::size_t index = 0; const auto& [position, visibility, score] :
                                keeps("keypoints") ? shape.keypoints() : std::vector<Keypoint>()) {
        if (visibility > 0)
            text += std::format(" {}{} v{} of {}", skeleton.names.at(index), spelled({position}),
                                visibility, toText(skeleton.edges));
        ++index;
    }
    return text +
           toText({keeps("track") ? object.trackId : std::nullopt,
                   attributesToJson(keeps("attributes") ? object.attributes : Attributes())});
}

/// By an image's width, which tells it from the others whatever becomes of its name, and an
/// object's number.
using Losses = std::map<std::pair<int, std::size_t>, std::string>;

Losses lossesIn(const ExportReport& report, const Path& folder)
{
    Losses losses;
    for (const ExportLoss& loss : report.losses) {
        for (const ExportLoss::Object& object : loss.objects)
            losses[{readImage(folder / object.image).cols, object.number}] += loss.what;
    }
    return losses;
}

std::map<int, std::string> essenceOf(const Dataset& dataset, Losses losses)
{
    std::map<int, std::string> byWidth{{0, join(dataset.classNames(), "|")}};
    for (const Image& image : dataset.images) {
        std::string& text = byWidth[image.size.width] +=
            image.labelled ? nameOf(image.split) : "unlabelled";
        for (std::size_t number = 1; const Annotation& annotation : image.annotations)
            text += '\n' + essenceOf(annotation, dataset, image.size,
                                     losses[{image.size.width, number++}]);
    }
    return byWidth;
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void exportThenImportKeepsEverything_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("task");
        for (const std::string& name : exportFormatNames()) {
            if (name != "masks") // Label maps hold no objects.
                QTest::newRow(name.c_str()) << toQString(name) << "";
        }
        for (const std::string& task : exportTasks)
            QTest::newRow(task.c_str()) << "yolo" << toQString(task);
    }

    void exportThenImportKeepsEverything()
    {
        QFETCH(const QString, format);
        QFETCH(const QString, task);
        QVERIFY(holdsForAllSeeds(
            [&](int seed) {
                const Scratch scratch;
                const Dataset dataset = randomDataset(scratch, seed);
                const ExportReport report = writeDataset(
                    dataset, {format.toStdString(), task.toStdString()}, scratch / "out", {});
                RC_ASSERT(report.boxes == dataset.boxCount());
                ImportedDataset imported = read(scratch / "out");
                std::erase_if(imported.problems, [](const Problem& one) {
                    return one.kind == Problem::Kind::RotatedBoxes;
                });
                RC_ASSERT(problemsOf(imported) == "");
                RC_ASSERT(imported.format == format.toStdString());
                const Losses losses = lossesIn(report, scratch / "out");
                RC_ASSERT(essenceOf(imported.dataset, losses) == essenceOf(dataset, losses));
            },
            30));
    }

    void eachFormatSaysWhatItCannotHoldAndOfWhichObjects()
    {
        const Scratch scratch;
        const Annotation full{.classId = 1,
                              .shape = {{1, 1, 4, 4},
                                        {Mask(std::vector<Polygon>{{{1, 1}, {5, 1}, {5, 5}}}),
                                         {{{2, 2}, 2}},
                                         RotatedBox{{3, 3}, 4, 4, 90}}},
                              .crowd = true,
                              .difficult = true,
                              .trackId = 1,
                              .attributes = {{"a", true}}};
        const Dataset dataset{{{1, "=cmd"}},
                              {{1,
                                scratch.writeImage("a.png"),
                                {100, 80},
                                Split::Train,
                                true,
                                {{1, {9, 9, 9, 9}}, full}}}};
        const auto losses = [&](const ExportOptions& options) {
            fs::remove_all(scratch / "out");
            std::string initials;
            for (const ExportLoss& loss :
                 writeDataset(dataset, options, scratch / "out", {}).losses)
                initials += loss.what.starts_with("cannot hold the ") ? loss.what.at(16) : '+';
            return initials;
        };
        for (const char* format : {"coco", "labelme", "cvat"})
            QCOMPARE(losses({format}), "");
        QCOMPARE(losses({"voc"}), "mkc");
        QCOMPARE(losses({"csv"}), "mrkta");
        VERIFY_CONTAINS(readFile(scratch / "out/train_labels.csv"), ",'=cmd,");
        QCOMPARE(losses({"yolo"}), "mrtacd");
        QCOMPARE(losses({"yolo", "oriented"}), "mktacd+");
        QCOMPARE(losses({"yolo", "masks"}), "rktacd+");
        QCOMPARE(partsOf(read(scratch / "out")), "mask 81;mask 8;");
        QCOMPARE(writeDataset(dataset, {"voc"}, scratch / "voc", {}).remarks.front(),
                 "Pascal VOC cannot hold the masks and polygons of 1 object: object 2 ('=cmd') of "
                 "JPEGImages/a.png.");
    }

    void aBitmapWithHolesAndPartsBecomesOnePolygonOfTheSamePixels()
    {
        int joined = 0;
        for (int seed = 0; seed < 20; ++seed) {
            const Scratch scratch;
            for (const Image& image : randomDataset(scratch, seed).images) {
                for (const Annotation& object : image.annotations) {
                    const Mask& mask = object.shape.mask();
                    const std::vector<Polygon> rings = mask.bitmap()
                                                           ? MaskPatch::of(mask, image.size).rings()
                                                           : std::vector<Polygon>();
                    joined += rings.size() > 1 ? 1 : 0;
                    const Mask polygon =
                        rings.empty() ? mask : Mask(std::vector<Polygon>{bridged(rings)});
                    QCOMPARE(polygon.area(), mask.area());
                    QCOMPARE(pixelsOf(polygon, image.size), pixelsOf(mask, image.size));
                }
            }
        }
        QCOMPARE_GT(joined, 10);
    }

    void exportOverwritesNothingAndLeavesNoHalf()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch, 2, 1);
        VERIFY_REFUSED("new or empty folder",
                       exportDataset(project, {"coco"}, scratch / "images", {}));
        VERIFY_REFUSED("choose one of coco, voc",
                       exportDataset(project, {"png"}, scratch / "out", {}));
        fs::remove(scratch / "images/2.png");
        VERIFY_REFUSED("2.png", exportDataset(project, {"labelme"}, scratch / "out", {}));
        QVERIFY(!fs::exists(scratch / "out"));
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
