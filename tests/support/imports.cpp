#include "tests/support/imports.h"

#include "engine/core/random.h"
#include "engine/system/files.h"

#include <zip.h>

namespace headroom::test {

namespace {

Annotation randomAnnotation(Size size, Random& random)
{
    const auto point = [&] {
        return Point{random.uniform(0, size.width), random.uniform(0, size.height)};
    };
    Annotation annotation{static_cast<ClassId>(1 + random.index(6)),
                          Box::spanning(point(), point()), random.chance(0.2), random.chance(0.2)};
    std::vector<Polygon> polygons;
    while (random.chance(0.3))
        polygons.push_back({point(), point(), point()});
    ShapeParts parts{Mask(polygons)};
    if (random.chance(0.2))
        parts.keypoints = {{point(), 2}, {point(), 1}, {}};
    annotation.shape = {annotation.shape.box, parts};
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
                                  [&] { return randomAnnotation(size, random); });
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
