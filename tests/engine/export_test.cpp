#include "engine/commands/project/contents.h"
#include "engine/project/project.h"
#include "engine/system/files.h"
#include "tests/support/imports.h"
#include "tests/support/qt_test.h"

#include <rapidcheck/Assertions.h>

using namespace headroom;
using namespace headroom::test;

namespace {

/// Rounded to a thousandth of a pixel, and without what the format has said that it cannot hold.
std::string essenceOf(Annotation annotation, const std::string& remarks)
{
    const auto keeps = [&remarks](const char* what) { return !contains(remarks, what); };
    const auto spelled = [](Point point) {
        return std::format(" {:.3f},{:.3f}", point.x, point.y);
    };
    const Box& box = annotation.shape.box;
    std::string text =
        std::format("{}{}{} {} {}", annotation.classId, spelled({box.x, box.y}),
                    spelled({box.right(), box.bottom()}), annotation.crowd && keeps("crowd"),
                    annotation.difficult && keeps("difficult"));
    for (const Polygon& polygon :
         keeps("polygons") ? annotation.shape.mask().polygons() : std::vector<Polygon>()) {
        text += ';';
        for (const Point& point : polygon)
            text += spelled(point);
    }
    for (const auto& [position, visibility] : annotation.shape.keypoints())
        text += keeps("keypoints") && visibility > 0
                    ? std::format("{} v{}", spelled(position), visibility)
                    : "";
    return text;
}

std::map<int, std::string> essenceOf(const Dataset& dataset, const std::string& remarks)
{
    std::map<int, std::string> byWidth{{0, join(dataset.classNames(), "|")}};
    for (const Image& image : dataset.images) {
        std::string& text = byWidth[image.size.width] +=
            image.labelled ? nameOf(image.split) : "unlabelled";
        for (const Annotation& annotation : image.annotations)
            text += '\n' + essenceOf(annotation, remarks);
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
        for (const std::string& name : exportFormatNames())
            QTest::newRow(name.c_str()) << toQString(name);
    }

    void exportThenImportKeepsEverything()
    {
        QFETCH(const QString, format);
        QVERIFY(holdsForAllSeeds(
            [&format](int seed) {
                const Scratch scratch;
                const Dataset dataset = randomDataset(scratch, seed);
                const ExportReport report =
                    writeDataset(dataset, format.toStdString(), scratch / "out", {});
                RC_ASSERT(report.boxes == dataset.boxCount());
                const ImportedDataset imported = read(scratch / "out");
                const std::string remarks = join(report.remarks, " ");
                RC_ASSERT(problemsOf(imported) == "");
                RC_ASSERT(imported.format == format.toStdString());
                RC_ASSERT(essenceOf(imported.dataset, remarks) == essenceOf(dataset, remarks));
            },
            40));
    }

    void eachFormatSaysWhatItCannotHold()
    {
        const Scratch scratch;
        const Annotation full{
            1,
            {{1, 1, 4, 4}, {Mask(std::vector<Polygon>{{{1, 1}, {5, 1}, {5, 5}}}), {{{2, 2}, 2}}}},
            true,
            true};
        Dataset dataset{{{1, "=cmd"}},
                        {{1, scratch.writeImage("a.png"), {100, 80}, Split::Train, true, {full}}}};
        const auto losses = [&](const std::string& format) {
            fs::remove_all(scratch / "out");
            std::string words;
            for (const std::string& remark :
                 writeDataset(dataset, format, scratch / "out", {}).remarks)
                words += remark.at(remark.find("the ") + 4);
            return words;
        };
        for (const char* format : {"coco", "labelme", "cvat"})
            QCOMPARE(losses(format), "");
        QCOMPARE(losses("voc"), "pkc");
        QCOMPARE(losses("csv"), "pk");
        VERIFY_CONTAINS(readFile(scratch / "out/train_labels.csv"), ",'=cmd,");
        QCOMPARE(losses("yolo"), "pcd");
        Shape& shape = dataset.images[0].annotations[0].shape;
        shape = {shape.box, {shape.mask()}};
        QCOMPARE(losses("yolo"), "cd");
        QCOMPARE(read(scratch / "out")
                     .dataset.images.at(0)
                     .annotations.at(0)
                     .shape.mask()
                     .polygons()
                     .size(),
                 1U);
    }

    void exportOverwritesNothingAndLeavesNoHalf()
    {
        const Scratch scratch;
        const Path project = smallProject(scratch, 2, 1);
        VERIFY_REFUSED("new or empty folder",
                       exportDataset(project, "coco", scratch / "images", {}));
        VERIFY_REFUSED("choose one of coco, voc",
                       exportDataset(project, "png", scratch / "out", {}));
        fs::remove(scratch / "images/2.png");
        VERIFY_REFUSED("2.png", exportDataset(project, "labelme", scratch / "out", {}));
        QVERIFY(!fs::exists(scratch / "out"));
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
