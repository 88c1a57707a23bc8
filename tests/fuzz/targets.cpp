#include "tests/fuzz/targets.h"

#include "engine/catalogue/model_description.h"
#include "engine/dataset/dataset_json.h"
#include "engine/dataset/snapshot.h"
#include "engine/formats/archive.h"
#include "engine/formats/coco_results.h"
#include "engine/formats/export.h"
#include "engine/formats/readers/legend.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_header.h"
#include "engine/imaging/png_palette.h"
#include "engine/jobs/history.h"
#include "engine/jobs/protocol.h"
#include "engine/options/config_file.h"
#include "engine/planning/plan_file.h"
#include "engine/system/files.h"
#include "engine/text/text.h"
#include "tests/support/imports.h"

#include <opencv2/imgcodecs.hpp>

#include <fstream>
#include <stdexcept>

namespace headroom::test {

namespace {

using Samples = std::vector<std::string>;

/// Holds the image a.png, and its labels for the class lists to apply to.
const Scratch& scratch()
{
    static const Scratch folder;
    static const Path image = folder.writeImage("a.png");
    static const Path labels = folder.write("classes/a.txt", "0 .5 .5 .2 .2 .1 .1 2");
    static const Path copy = folder.writeImage("classes/a.png");
    return folder;
}

/// Unlike `writeFile`, it does not wait for the disk.
Path fileWith(std::string_view bytes, const char* name = "input")
{
    std::ofstream(scratch() / name, std::ios::binary) << bytes;
    return scratch() / name;
}

Samples writtenBy(const std::function<void(const Path&)>& write)
{
    write(scratch() / "sample");
    return {readFile(scratch() / "sample")};
}

void require(bool condition)
{
    if (!condition)
        throw std::logic_error("a parser has accepted something unsound");
}

Dataset sampleDataset()
{
    const Annotation full{
        1,
        {{1, 1, 4, 4}, {Mask(std::vector<Polygon>{{{1, 1}, {5, 1}, {5, 5}}}), {{{2, 2}, 2}}}},
        true,
        true};
    const Annotation other{.classId = 2,
                           .shape = {{9, 9, 20.5, 30},
                                     {Mask(RunLengths{{2, 2}, {1, 3}}, {.shift = {9, 9}}),
                                      {},
                                      RotatedBox{{20, 20}, 9, 5, 30}}},
                           .trackId = 3,
                           .attributes = {{"age", 2.0}}};
    return {
        {{.id = 1, .name = "cat", .skeleton = {{"nose", "tail"}, {{0, 1}}, {{0, 1}}}}, {2, "dog"}},
        {{1, scratch() / "a.png", {100, 80}, Split::Train, true, {full, other}}}};
}

void requireSound(const Dataset& dataset)
{
    for (const Image& image : dataset.images) {
        for (const Annotation& object : image.annotations) {
            const Box& box = object.shape.box;
            require(dataset.hasClass(object.classId) && box.area() > 0 && box.x > -1e-6 &&
                    box.y > -1e-6 && box.right() < image.size.width + 1e-6 &&
                    box.bottom() < image.size.height + 1e-6);
            require(object.shape.keypoints().size() <=
                    dataset.classWithId(object.classId).skeleton.names.size());
            require(!object.shape.mask().bitmap() || object.shape.mask().bitmap()->isWhole());
            // A project must be able to read back what it stores.
            parseJson(toText(object), {}).get<Annotation>();
        }
    }
}

FuzzTarget labelTarget(const std::string& name, const std::string& format, const char* file,
                       const char* exported, const Samples& more)
{
    const auto parse = [=](std::string_view bytes) {
        requireSound(readRequest({fileWith(bytes, file), scratch() / "classes", format}).dataset);
    };
    const auto samples = [=] {
        Samples all = more;
        if (const Scratch out; exported) {
            writeDataset(sampleDataset(), {format}, out.path(), {});
            all.push_back(readFile(out / exported));
        }
        return all;
    };
    return {name, parse, samples};
}

std::vector<FuzzTarget> labelTargets()
{
    return {
        labelTarget("coco", "coco", "x.json", "annotations/instances_train.json", {}),
        labelTarget("voc", "voc", "a.xml", "Annotations/a.xml", {}),
        labelTarget("yolo", "yolo", "a.txt", nullptr,
                    {"0 .5 .5 .2 .2 .9\n1,.1,.1,.3,.1,.3,.4\n",
                     "0 .5 .5 .2 .2 .5 .5 2 0 0 0 .9 3\n", "0 .3 .25 .7 .625 .64 .725 .24 .35\n"}),
        labelTarget("yolo-classes", "yolo", "classes/data.yaml", "data.yaml",
                    {"names: [cat]\nval: [a.txt, ../x]\n"}),
        labelTarget("dota", "dota", "a.txt", nullptr, {"gsd:1\n1 1 9 1 9 9 1 9 cat 0\n"}),
        labelTarget(
            "labelme", "labelme", "a.json", "train/a.json",
            {R"({"imagePath":"a","shapes":[{"label":"c","shape_type":"circle","points":[[9,9],[5,5]]}]})"}),
        labelTarget(
            "cvat", "cvat", "x.xml", "annotations.xml",
            {R"(<annotations><image name="a"><ellipse label="c" cx="9" cy="9" rx="2" ry="3" rotation="5"/><mask label="c" left="1" top="1" width="2" height="2"/></image><track label="c"><box frame="1" outside="0"/></track></annotations>)"}),
        labelTarget(
            "createml", "createml", "x.json", nullptr,
            {R"([{"image":"a","annotations":[{"label":"c","coordinates":{"x":9,"y":9,"width":4,"height":4}}]}])"}),
        labelTarget(
            "labelstudio", "labelstudio", "x.json", nullptr,
            {R"([{"data":{"image":"/x?d=a"},"annotations":[{"ground_truth":true,"result":[{"id":"1","original_width":100,"original_height":80,"value":{"x":9,"y":9,"width":9,"height":9,"rotation":5,"labels":["c"]}},{"value":{"points":[[1,1],[9,9]],"polygonlabels":["c"]}}]}]}])",
             R"([{"image":"a","label":[{"x":9,"y":9,"radiusX":2,"radiusY":3,"ellipselabels":["c"]}]}])",
             R"({"task":{"data":{"image":"a"}},"result":[{"value":{"x":1,"y":1,"width":9,"height":9,"rectanglelabels":["c"]}}]})"}),
        labelTarget("csv", "csv", "x.csv", "train_labels.csv",
                    {"title\nimage;label;bbox\na;c;\"[1,2,3,4]\"\na;c;1 2 3 4\na;c;1 2 3 4\na;c;1 "
                     "2 3 4\na;c;1 2 3 4\n"})};
}

std::vector<FuzzTarget> otherToolsTargets()
{
    return {
        labelTarget(
            "coco-spellings", "coco", "x.json", nullptr,
            {cocoFile(
                R"({"image_id":1,"category_id":1,"segmentation":[{"size":[80,100],"counts":[820,3,7177]}],"keypoints":[[1,2]]},{"image_id":1,"category_id":2,"bbox":[9,9,4,4,5],"bbox_mode":4,"segmentation":[[[1,1],[5,1],[5,5]]]})")}),
        labelTarget(
            "labelstudio-brush", "labelstudio", "x.json", nullptr,
            {R"([{"data":{"image":["a","b"]},"annotations":[{"result":[{"item_index":0,"original_width":2,"original_height":2,"value":{"brushlabels":["c"],"rle":[0,0,0,16,57,27,253,255,240]}}]}]}])"}),
        labelTarget("kitti", "kitti", "a.txt", nullptr,
                    {"cat 0 0 -10 1 2 30 40 -1 -1 -1 -1000 -1000 -1000 -10\nDontCare 0 0 0 1 1 5 5 "
                     "0 0 0 0 0 0 0"}),
        labelTarget("pascaltext", "pascaltext", "a.txt", nullptr,
                    {"Image filename : \"a.png\"\nImage size : 100 x 80 x 3\nBounding box for "
                     "object 1 \"c\" : (1, 2) - (30, 40)"}),
        labelTarget(
            "via", "via", "x.json", nullptr,
            {R"({"k":{"filename":"a","regions":[{"shape_attributes":{"name":"ellipse","cx":9,"cy":9,"rx":2,"ry":3,"theta":1},"region_attributes":{"k":{"c":true}}},{"shape_attributes":{"name":"polygon","all_points_x":[1,5,5],"all_points_y":[1,1,5]}}]}})",
             R"({"attribute":{"1":{"aname":"k","options":{"0":"c"}}},"file":{"4":{"fname":"a"}},"view":{"1":{"fid_list":["4"]}},"metadata":{"x":{"vid":"1","xy":[2,1,2,9,9],"av":{"1":"0"}}}})"}),
        labelTarget("via-table", "via", "x.csv", nullptr,
                    {"filename,region_shape_attributes,region_attributes\n"
                     R"(a,"{""name"":""circle"",""cx"":9,""cy"":9,""r"":3}","{""k"":""c""}")"}),
        labelTarget(
            "vott", "vott", "x.json", nullptr,
            {R"({"tags":[{"name":"c"}],"assets":{"0":{"asset":{"name":"a","size":{"width":100,"height":80}},"regions":[{"type":"POLYGON","tags":["c","d"],"points":[{"x":1,"y":1},{"x":5,"y":1},{"x":5,"y":5}]}]}}})",
             R"({"frames":{"a":[{"x1":1,"y1":1,"x2":9,"y2":9,"width":50,"height":40,"tags":["c"]}]}})"}),
        labelTarget(
            "supervisely", "supervisely", "a.json", nullptr,
            {R"({"objects":[{"classTitle":"c","geometryType":"polygon","tags":[{"name":"t"}],"points":{"exterior":[[0,0],[9,0],[9,9]],"interior":[[[5,1],[8,1],[8,4]]]}},{"classTitle":"g","geometryType":"graph","nodes":{"n":{"loc":[3,3]}}},{"classTitle":"b","bitmap":{"origin":[1,1],"data":")" +
             toBase64(encodePng(cv::Mat(2, 2, CV_8U, cv::Scalar(1)))) + R"("}}]})"}),
        labelTarget(
            "labelbox", "labelbox", "x.ndjson", nullptr,
            {R"({"data_row":{"external_id":"a"},"projects":{"p":{"labels":[{"annotations":{"objects":[{"name":"c","classifications":[{"name":"k","radio_answer":{"name":"v"}}],"polygon":[{"x":1,"y":1},{"x":5,"y":1},{"x":5,"y":5}]}]}}]}}})"})};
}

/// Larger pictures are within the limits, and only slow the fuzzer down.
void requireSmallPicture(std::string_view bytes, std::initializer_list<ImageFormat> formats)
{
    const ImageHeader header = readHeader(bytes);
    if (header.stored.pixels() > 100'000 ||
        header.scratchPerPixel * static_cast<double>(header.stored.pixels()) > 1e7 ||
        std::ranges::count(formats, header.format) == 0)
        throw badInput("this is not for this target");
}

void parseTiff(std::string_view bytes)
{
    requireSmallPicture(bytes, {ImageFormat::Tiff});
    const ImagePreview seen = decodePreview(std::string(bytes), {});
    require(sizeOf(readImage(fileWith(bytes), {.bands = Bands{3, 1, 1}})) == seen.size);
}

/// A picture that is not compressed lets the fuzzer reach its values.
void parseMaskPicture(std::string_view bytes)
{
    requireSmallPicture(bytes, {ImageFormat::Tiff, ImageFormat::Bmp});
    static const Path photo = scratch().writeImage("masked/a.png");
    fileWith(bytes, "masked/a_mask.png");
    requireSound(read(photo.parent_path()).dataset);
}

void parseLabelMap(std::string_view bytes)
{
    requireSmallPicture(bytes, {ImageFormat::Tiff, ImageFormat::Bmp});
    static const Path photo = scratch().writeImage("mapped/a.png");
    static const Path map = scratch().write("mapped/maps/a.png", "");
    fileWith(bytes, "mapped/maps/a.png");
    requireSound(readRequest({photo.parent_path(), {}, "masks", {.masksFolder = map.parent_path()}})
                     .dataset);
}

Samples samplePictures(const char* extension, std::initializer_list<int> types)
{
    Samples all;
    for (const int type : types) {
        cv::Mat picture = cv::Mat::zeros(12, 12, type);
        picture.rowRange(2, 4) = cv::Scalar::all(1);
        picture.rowRange(6, 8) = cv::Scalar::all(2);
        std::vector<uchar> bytes;
        cv::imencode(extension, picture, bytes,
                     {cv::IMWRITE_TIFF_COMPRESSION, cv::IMWRITE_TIFF_COMPRESSION_NONE});
        all.emplace_back(bytes.begin(), bytes.end());
    }
    return all;
}

void parseSafetensors(std::string_view bytes)
{
    SafetensorsReader file(fileWith(bytes));
    for (const std::string& name : file.names()) {
        if (const TensorLayout& layout = file.layout(name);
            layout.type == "F32" && layout.shape.size() == 1) {
            std::vector<char> data(4 * static_cast<std::size_t>(layout.shape[0]));
            file.read(name, data);
        }
    }
    ModelDescription::of(file);
}

void writeSampleSafetensors(const Path& file)
{
    writeSafetensors(
        file, {{"a", {"F32", {2}}}, {"b", {"U8", {2, 4}}}},
        ModelDescription{"fcos-nano", {"cat"}, {64}, false, {Levels{0, 9}}}.toMetadata(),
        [](const std::string&) { return std::span("12345678", 8); });
}

void parseEvents(std::string_view bytes)
{
    History history;
    for (const std::string& line : lines(bytes)) {
        const std::optional<Event> event = parseEvent(line);
        if (!event)
            throw badInput("this is no event");
        history.add(*event);
        toLine(*event);
    }
}

template <std::size_t... Index>
Samples sampleEvents(std::index_sequence<Index...> /*all*/)
{
    return {toLine(Event(std::in_place_index<Index>))...,
            toLine(DetectionsEvent{{9, 9}, {{{1, 2, 3, 4}, 1, 0.5}}}) + toLine(StepEvent{1}) +
                toLine(StartEvent{})};
}

void parseZip(std::string_view bytes)
{
    const Scratch around;
    unpackZip(fileWith(bytes), around / "a/b", "Windows-1252", {});
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(around.path()))
        require(entry.path() == around / "a" || isInside(entry.path(), around / "a/b"));
}

void parseHeader(std::string_view bytes)
{
    const ImageHeader header = readHeader(bytes);
    require(header.orientation >= 1 && header.orientation <= 8 && header.stored.pixels() >= 0 &&
            header.scratchPerPixel >= 0);
}

Samples sampleImages()
{
    const Scratch folder;
    Samples all;
    for (const char* name : {"a.jpg", "a.png", "a.webp", "a.tif", "a.bmp", "a.gif"})
        all.push_back(readFile(folder.writeImage(name, {4, 4})));
    all.push_back(withOrientation(all.front(), 6));
    return all;
}

void parseValues(std::string_view bytes)
{
    parseNumber(bytes);
    require(parseBytes(bytes).value_or(1) > 0);
    require(!contains(readText(fileWith(bytes), "GB2312"), "\r"));
}

void parseResults(std::string_view bytes)
{
    const std::size_t cut = std::min(bytes.find('\n'), bytes.size());
    scoreCocoResults(fileWith(bytes.substr(0, cut)), fileWith(bytes.substr(cut), "results"));
}

std::vector<FuzzTarget> otherTargets()
{
    const auto fromFile = [](const auto& read) {
        return [read](std::string_view bytes) { read(fileWith(bytes)); };
    };
    const auto from = [](const auto& write) { return [write] { return writtenBy(write); }; };
    return {
        {"safetensors", parseSafetensors, from(&writeSampleSafetensors)},
        {"events", parseEvents,
         [] { return sampleEvents(std::make_index_sequence<std::variant_size_v<Event>>()); }},
        {"request", [](std::string_view bytes) { parseRequest(bytes); },
         [] { return std::vector{toLine(Request{1, TrainJob{"run"}})}; }},
        {"plan", fromFile(&readPlanIfAny), from([](const Path& file) { writePlan(file, {}); })},
        {"snapshot", fromFile(&readSnapshot),
         from([](const Path& file) { writeSnapshot(file, sampleDataset(), {}); })},
        {"config", fromFile(&readConfig), [] { return Samples{toYaml({})}; }},
        {"zip", parseZip,
         from([](const Path& file) { writeZip(file, {{"x/a.txt", "text"}, {"x/../b", ""}}); })},
        {"image-header", parseHeader, sampleImages},
        {"tiff", parseTiff, [] { return samplePictures(".tif", {CV_8UC4, CV_16UC3, CV_32F}); }},
        {"instances", parseMaskPicture, [] { return samplePictures(".bmp", {CV_8U, CV_8UC3}); }},
        {"masks", parseLabelMap, [] { return samplePictures(".bmp", {CV_8U, CV_8UC3}); }},
        {"legend", [](std::string_view text) { Legend::parse(text); },
         [] { return Samples{"name,r,g,b\nsky, 1,2,3\n", "0 road\n255 void\n"}; }},
        {"png-palette", [](std::string_view bytes) { PalettePng::of(std::string(bytes)); },
         [] { return Samples{palettePng(cv::Mat::zeros(2, 2, CV_8U), {0x102030})}; }},
        {"text", parseValues,
         [] { return Samples{"1,5e3", "2.5 GiB", "\xEF\xBB\xBF<?xml encoding='Big5'?>\r\n"}; }},
        {"coco-results", parseResults, [] {
             return Samples{
                 R"({"categories":[{"id":1}],"images":[{"id":1}],"annotations":[{"image_id":1,"category_id":1,"bbox":[1,1,9,9],"iscrowd":0}]})"
                 "\n"
                 R"([{"image_id":1,"category_id":1,"bbox":[1,1,9,8],"score":0.5}])"};
         }}};
}

} // namespace

const std::vector<FuzzTarget>& fuzzTargets()
{
    static const std::vector<FuzzTarget> all = [] {
        std::vector<FuzzTarget> targets = labelTargets();
        std::ranges::move(otherToolsTargets(), std::back_inserter(targets));
        std::ranges::move(otherTargets(), std::back_inserter(targets));
        return targets;
    }();
    return all;
}

} // namespace headroom::test
