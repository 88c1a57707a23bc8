#include "tests/support/imports.h"

#include "engine/core/random.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"
#include "engine/system/files.h"

#include <QtEndian>

#include <zip.h>
#include <zlib.h>

namespace headroom::test {

namespace {

/// Scattered pixels, with holes and separate parts.
Mask randomBitmap(Size size, Random& random)
{
    const int side = 3 + static_cast<int>(random.index(9));
    cv::Mat pixels(side, side, CV_8U);
    std::generate(pixels.begin<uchar>(), pixels.end<uchar>(),
                  [&random] { return random.chance(0.7); });
    pixels.at<uchar>(1, 1) = 1;
    const cv::Point origin(static_cast<int>(random.index(25)), static_cast<int>(random.index(15)));
    if (random.chance(0.5))
        return Mask(MaskPatch{pixels, origin}.onImage(size));
    return Mask(runLengthsOf(pixels), {.shift = {1.0 * origin.x, 1.0 * origin.y}});
}

Annotation randomAnnotation(const Dataset& dataset, Size size, Random& random)
{
    const auto point = [&] {
        return Point{random.uniform(2, size.width), random.uniform(2, size.height)};
    };
    Annotation annotation{
        static_cast<ClassId>(1 + random.index(6)), {}, random.chance(0.2), random.chance(0.2)};
    std::vector<Polygon> polygons;
    while (random.chance(0.3))
        polygons.push_back({point(), point(), point()});
    ShapeParts parts{random.chance(0.25) ? randomBitmap(size, random) : Mask(polygons)};
    if (random.chance(0.25))
        parts.rotated = {{random.uniform(12, 28), random.uniform(12, 18)},
                         random.uniform(3, 15),
                         random.uniform(3, 15),
                         random.chance(0.2) ? 0 : random.uniform(-180, 180)};
    for (std::size_t left = dataset.classWithId(annotation.classId).skeleton.names.size(); left > 0;
         --left)
        parts.keypoints.push_back(
            random.chance(0.3) ? Keypoint() : Keypoint{point(), random.chance(0.5) ? 1 : 2});
    Box box = Box::spanning(point(), point());
    if (!parts.mask.empty() || parts.rotated) {
        const Box tight = parts.mask.empty() ? parts.rotated->extent() : parts.mask.extent();
        box = random.chance(0.7) ? tight : extentOf({tight.corners(), box.corners()});
    }
    annotation.shape = {box, parts};
    if (random.chance(0.2))
        annotation.trackId = random.index(3);
    for (const auto& attribute : Attributes{
             {"occluded", true}, {"wet", false}, {"age", 2.5}, {"a: <b>", "=größe, \"1\""}}) {
        if (random.chance(0.15))
            annotation.attributes.insert(attribute);
    }
    return annotation;
}

} // namespace

ImportedDataset readRequest(const ImportRequest& request)
{
    ImportWorkspace workspace;
    return readDataset(request, workspace, {});
}

ImportedDataset read(const Path& source)
{
    return readRequest({source});
}

ImportedDataset readBeside(std::string_view name, std::string_view content,
                           const ImportHints& hints)
{
    const Scratch scratch;
    scratch.writeImage("a.jpg");
    scratch.writeImage("b.jpg");
    return readRequest({.source = scratch.write(name, content), .hints = hints});
}

std::string partsOf(const Dataset& dataset)
{
    std::string text;
    for (const Annotation& object : dataset.images.at(0).annotations) {
        std::vector<std::string> parts;
        if (!object.shape.mask().empty())
            parts.push_back(std::format("mask {:.4g}", object.shape.mask().area()));
        if (const std::optional<RotatedBox>& box = object.shape.rotated())
            parts.push_back(
                std::format("turned {:.3g}x{:.3g}@{:.3g}", box->width, box->height, box->degrees));
        for (std::size_t index = 0;
             const auto& [position, visibility, score] : object.shape.keypoints()) {
            const std::string& name =
                dataset.classWithId(object.classId).skeleton.names.at(index++);
            if (visibility > 0)
                parts.push_back(std::format("{}={:g},{:g}{}", name, position.x, position.y,
                                            visibility == 1 ? "?" : ""));
        }
        if (object.trackId)
            parts.push_back(std::format("track {}", *object.trackId));
        for (const auto& [name, value] : object.attributes)
            parts.push_back(
                name + '=' +
                std::visit([](const auto& held) { return std::format("{}", held); }, value));
        text += join(parts, " ") + ';';
    }
    return text;
}

std::string partsOf(const ImportedDataset& imported)
{
    return partsOf(imported.dataset);
}

std::string cocoFile(const std::string& annotations, const std::string& size)
{
    return R"({"categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}], "images": [{"id": 1, "file_name": "a.jpg", )" +
           size + R"(}], "annotations": [)" + annotations + "]}";
}

std::string listing(const Dataset& dataset)
{
    std::string text;
    for (const Image& image : dataset.images) {
        text += std::format("{} {}:", toUtf8(image.file.stem()),
                            image.labelled ? nameOf(image.split) : "unlabelled");
        for (const Annotation& object : image.annotations) {
            const Box& box = object.shape.box;
            text += std::format(" {} {:g} {:g} {:g} {:g}{}{},",
                                dataset.classWithId(object.classId).name, box.x, box.y, box.width,
                                box.height, object.crowd ? " crowd" : "",
                                object.difficult ? " difficult" : "");
        }
        text += '\n';
    }
    return text;
}

std::string listing(const ImportedDataset& imported)
{
    return listing(imported.dataset);
}

std::string listing(const std::vector<Problem>& problems)
{
    std::string text;
    for (const Problem& problem : problems)
        text += toUtf8(problem.file.filename()) + ": " + problem.message + '\n';
    return text;
}

std::string problemsOf(const ImportedDataset& imported)
{
    return listing(imported.problems);
}

std::string vocObject(std::string_view name, std::string_view xmin, std::string_view xmax,
                      std::string_view extra)
{
    return std::format("<object><name>{}</name>{}<bndbox><ymax>60</ymax><xmin>{}</xmin>"
                       "<xmax>{}</xmax><ymin>20</ymin></bndbox></object>",
                       name, extra, xmin, xmax);
}

std::string vocFile(const std::string& body)
{
    return "<annotation>" + body + "</annotation>";
}

std::string withOrientation(std::string jpeg, int orientation)
{
    using namespace std::string_literals;
    std::string exif = "\xFF\xE1\0\x22"
                       "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x04\0\0\0\x01"s;
    if (orientation < 65'536) // Then it is a 16-bit number, as it should be.
        exif[23] = 3;
    for (const int shift :
         orientation < 65'536 ? std::array{8, 0, 24, 24} : std::array{24, 16, 8, 0})
        exif += static_cast<char>(orientation >> shift);
    return jpeg.insert(2, exif + "\0\0\0\0"s);
}

std::string palettePng(const cv::Mat& indices, const std::vector<int>& colours)
{
    const auto bigEndian = [](std::size_t number) {
        std::string bytes(4, '\0');
        qToBigEndian(static_cast<quint32>(number), bytes.data());
        return bytes;
    };
    const auto chunk = [&bigEndian](const std::string& named) {
        const std::vector<Bytef> bytes(named.begin(), named.end());
        return bigEndian(named.size() - 4) + named +
               bigEndian(crc32_z(0, bytes.data(), bytes.size()));
    };
    std::string palette = "PLTE";
    for (const int colour : colours)
        palette += bigEndian(static_cast<std::size_t>(colour)).substr(1);
    // A grey picture has the same data, and another colour type in its header.
    const std::string grey = encodePng(indices);
    return grey.substr(0, 8) + chunk(grey.substr(12, 17).replace(13, 1, "\3")) + chunk(palette) +
           grey.substr(33);
}

void writeZip(const Path& file, const std::vector<std::pair<std::string, std::string>>& entries)
{
    zip_t* zip = zip_open(toUtf8(file).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [name, content] : entries)
        zip_file_add(zip, name.c_str(), zip_source_buffer(zip, content.data(), content.size(), 0),
                     0);
    if (zip_close(zip) != 0)
        throw failure("cannot write this zip", file);
}

Dataset randomDataset(const Scratch& scratch, int seed)
{
    const std::array files{"x.png",      "X.jpg",         "größe v1.2.png", "train.png",
                           "labels.png", "=1+1, 'a'.png", "x.png.png",      "readme.png"};
    Random random{seed};
    Dataset dataset{{{1, "a: <b> & \"c\""},
                     {2, "größe, 大"},
                     {3, "=1"},
                     {4, "no"},
                     {5, "07"},
                     {6, "'@x; #y"},
                     {7, "unused"}}};
    dataset.classes[1].skeleton = {{"nose", "left <ear>", "no"}, {{0, 1}, {2, 0}}, {{1, 2}}};
    dataset.classes[3].skeleton = {{"tail", "head"}, {{0, 1}}};
    for (const Split split : {Split::Test, Split::Train, Split::Val}) {
        for (std::size_t left = 1 + random.index(4); left > 0; --left) {
            // The width tells the images apart, whatever becomes of their names.
            const int id = static_cast<int>(dataset.images.size()) + 1;
            const Size size{40 + id, 30 + static_cast<int>(random.index(30))};
            Image& image = dataset.images.emplace_back(Image{
                id,
                scratch.writeImage(
                    std::format("photos/{}/{}", id, files.at(random.index(files.size()))), size),
                size, split, true});
            image.annotations.resize(random.index(4) + (id == 1 ? 1 : 0));
            std::ranges::generate(image.annotations,
                                  [&] { return randomAnnotation(dataset, size, random); });
            numberObjects(image.annotations);
        }
    }
    return dataset;
}

std::map<Path, std::string> hashesBelow(const Path& folder)
{
    std::map<Path, std::string> hashes;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        hashes[entry.path()] = entry.is_directory() ? "" : sha256OfFile(entry.path());
    return hashes;
}

} // namespace headroom::test
