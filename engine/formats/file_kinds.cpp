#include "engine/formats/file_kinds.h"

#include "engine/formats/image_finder.h"
#include "engine/formats/source.h"
#include "engine/formats/video.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <fstream>
#include <map>
#include <ranges>

namespace headroom {
namespace {

constexpr const char* ofPictures =
    "Headroom cannot decode this kind of picture, so convert it to PNG, JPEG or TIFF";

struct FileKind {
    std::string name; ///< Empty for what is no data.
    std::string advice;
};

const FileKind* kindByExtension(const std::string& extension)
{
    static const auto kinds = [] {
        constexpr const char* unknown = "this is no label format that Headroom knows";

        std::map<std::string, FileKind> all;
        for (const auto& [extensions, kind] :
             std::initializer_list<std::pair<const char*, FileKind>>{
                 {"cr2 cr3 crw nef nrw arw dng orf rw2 raf pef srw raw",
                  {"camera raw", ofPictures}},
                 {"dcm dicom", {"DICOM", ofPictures}},
                 {"nii nrrd mha mhd", {"medical volume", ofPictures}},
                 {"czi nd2 lif lsm oib oir ims svs ndpi mrxs", {"microscope", ofPictures}},
                 {"psd xcf", {"layered picture", ofPictures}},
                 {"jxl", {"JPEG XL", ofPictures}},
                 {"exr hdr pfm", {"high-dynamic-range", ofPictures}},
                 {"svg eps", {"vector picture", ofPictures}},
                 {"tga ico pcx dds jxr fits fit ecw sid", {"picture", ofPictures}},
                 {"npy npz", {"NumPy", "Headroom cannot read arrays, so save them as PNG or TIFF"}},
                 {"tfrecord tfrecords record", {"TFRecord", unknown}},
                 {"mat", {"MATLAB", unknown}},
                 {"xls xlsx ods", {"spreadsheet", "if it holds labels, save it as CSV"}},
                 {"geojson shp gpkg", {"GIS", unknown}},
                 {"parquet arrow feather", {"Arrow or Parquet", unknown}},
                 {"ndjson jsonl", {"NDJSON"}},
                 {"json", {"JSON"}},
                 {"xml", {"XML"}},
                 {"txt", {"text"}},
                 {"csv tsv", {"CSV"}},
                 {"zip", {"zip", "if it holds a dataset, import it by itself"}},
                 {"7z rar tar gz tgz bz2 xz", {"archive", "unpack it first"}},
                 {"md rst html htm log ini db cache lock bak tmp part orig py pyc ipynb sh bat ps1 "
                  "m cfg conf toml yaml yml data names labels "
                  "pbtxt vott pt pth weights onnx safetensors sqlite tfw jgw pgw prj ovr xmp aae "
                  "lnk url",
                  {}}}) {
            for (const std::string& one : split(extensions, " "))
                all['.' + one] = kind;
        }
        return all;
    }();
    const auto found = kinds.find(extension);
    return found == kinds.end() ? nullptr : &found->second;
}

FileKind kindOf(const Path& file)
{
    const std::string name = caseFolded(toUtf8(file.filename()));
    if (contains(name, "readme") || name.starts_with("licen") || name.ends_with(".aux.xml"))
        return {};
    if (isVideo(file))
        return {"video", "to take its frames, import it by itself, or name it as the images of its "
                         "labels (--images)"};
    const std::string extension = extensionOf(file);
    const FileKind* known = kindByExtension(extension);
    return known ? *known : FileKind{extension.empty() ? "unknown" : extension};
}

} // namespace

bool isImageFile(const Path& file)
{
    if (hasImageExtension(file))
        return true;
    if (kindByExtension(extensionOf(file)))
        return false;
    std::string start(32, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    // Any text may start as a BMP does.
    const ImageFormat format = imageFormatOf(start);
    return format != ImageFormat::Other && format != ImageFormat::Bmp;
}

bool isUnreadablePicture(const Path& file)
{
    const FileKind* kind = kindByExtension(extensionOf(file));
    return kind && kind->advice == ofPictures;
}

std::vector<Problem> reportUnread(const std::vector<Path>& files)
{
    struct Group {
        Path first;
        std::string advice;
        std::vector<std::string> names;
    };
    std::map<std::string, Group> groups;
    for (const Path& file : files) {
        if (const FileKind kind = kindOf(file); !kind.name.empty())
            groups.try_emplace(kind.name, Group{file, kind.advice})
                .first->second.names.push_back(toUtf8(file.filename()));
    }
    std::vector<Problem> problems;
    problems.reserve(groups.size());
    for (const auto& [kind, group] : groups)
        problems.push_back(Problem::of(
            Problem::Kind::UnreadFile,
            badInput(
                std::format("{} not read: {}",
                            counted(group.names.size(), kind + " file was", kind + " files were"),
                            listed(group.names)),
                group.first, group.advice)));
    return problems;
}

std::vector<Path> imagesBelow(const Path& folder, const Monitor& monitor)
{
    std::vector<Path> images;
    std::vector<Path> others;
    const ImportSource source(folder);
    const ImageFinder finder(source, {});
    for (const Path& file : finder.chosenImages())
        images.push_back(folder / file.lexically_relative(source.root()));
    std::ranges::remove_copy_if(finder.otherFiles(), std::back_inserter(others), isImageFile);
    std::vector<Path> masks;
    std::ranges::transform(finder.masks(), std::back_inserter(masks), &MaskPicture::file);
    std::ranges::copy_if(finder.otherFiles(), std::back_inserter(masks), isImageFile);
    if (!masks.empty())
        monitor.notice(std::format(
            "Left out {} to hold labels, such as {}. To use one as a photo, name the file itself.",
            counted(masks.size(), "picture that seems", "pictures that seem"),
            toUtf8(masks.front())));
    for (const Problem& problem : reportUnread(others))
        monitor.notice(problem.message + '.');
    std::multimap<std::string, Path> byName;
    for (const Path& image : images)
        byName.emplace(naturalSortKey(toUtf8(image)), image);
    std::ranges::copy(std::views::values(byName), images.begin());
    return images;
}

} // namespace headroom
