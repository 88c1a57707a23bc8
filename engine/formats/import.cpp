#include "engine/formats/import.h"

#include "engine/formats/archive.h"
#include "engine/formats/assembly.h"
#include "engine/formats/video.h"
#include "engine/imaging/image_file.h"
#include "engine/text/text.h"

#include <utility>

namespace headroom {

namespace {

void requireOneOf(const std::vector<std::string>& choices, const std::string& given,
                  std::string_view what)
{
    if (!given.empty() && std::ranges::count(choices, given) == 0)
        throw badInput(std::format("there is no {} named '{}'", what, given), {},
                       "choose one of " + join(choices, ", "));
}

void requireSound(const ImportRequest& request)
{
    requireOneOf(importFormatNames(), request.format.value_or(""), "label format");
    requireOneOf(boxOrders, request.hints.boxes, "box format");
    requireOneOf(frames, request.hints.frame, "EXIF rotation option");
    requireOneOf(coordinateUnits, request.hints.coordinates, "unit of coordinates");
    requireOneOf(yoloRowKinds, request.hints.rows, "kind of YOLO row");
    if (request.hints.masksFolder && request.format != "masks" && request.format != "instances")
        throw badInput("a folder of masks needs a format of masks", {},
                       "choose masks for label maps, or instances (--format)");
    if (!request.hints.encoding.empty())
        decoded({}, request.hints.encoding);
}

Error nothingFound(const ImportRequest& request, const std::vector<Problem>& unread)
{
    std::vector<std::string> kinds;
    for (const LabelFormat& format : labelFormats()) {
        if (request.format.value_or(format.name) == format.name)
            kinds.push_back(format.title + ' ' +
                            (format.extensions.empty() ? ".png" : format.extensions.front()));
    }
    const std::string besides = unread.empty() ? "" : ", and " + unread.front().message;
    if (request.format == "masks")
        return badInput("found no label maps here that belong to a photo", request.source,
                        "name the folder that holds them (--masks), in which they must be named "
                        "after their photos");
    if (kinds.size() == 1)
        return badInput(std::format("found no {} labels here", *request.format), request.source,
                        std::format("Headroom looked for {} files", kinds.front()));
    if (request.imagesFolder)
        return badInput("found no labels here" + besides, request.source,
                        std::format("Headroom looks for {} files", join(kinds, ", ")));
    return badInput("found no labels and no images here" + besides, request.source,
                    std::format("Headroom looks for {} files, and for JPEG, PNG, TIFF, BMP, WebP, "
                                "GIF, AVIF, HEIC and JPEG 2000 images",
                                join(kinds, ", ")));
}

Error nothingImported(const ImportSource& source, const std::vector<Problem>& problems,
                      bool hasImages)
{
    const auto aboutAFile = std::ranges::find_if(problems, [&source](const Problem& problem) {
        return problem.file != source.root() && problem.kind <= Problem::Kind::ConflictingLabels;
    });
    const std::string advice = hasImages ? "to import only the images, choose the format for "
                                           "images without labels (--format images)"
                                         : "";
    if (aboutAFile == problems.end())
        return badInput("the labels here do not refer to any image", source.path(), advice);
    return badInput(aboutAFile->message, aboutAFile->file, advice);
}

const LabelSet& choose(const std::vector<LabelSet>& sets, const ImportSource& source,
                       const ImportRequest& request)
{
    if (request.labelSet ? request.labelSet >= 1 && request.labelSet <= std::ssize(sets)
                         : sets.size() == 1)
        return sets[static_cast<std::size_t>(request.labelSet.value_or(1) - 1)];
    std::vector<std::string> descriptions;
    std::string list;
    for (const LabelSet& set : sets) {
        descriptions.push_back(set.describe(source.root()));
        list += std::format("\n  {}. {}", descriptions.size(), descriptions.back());
    }
    request.offerLabelSets(descriptions);
    throw badInput(std::format("this holds {}",
                               counted(sets.size(), "set of labels", "different sets of labels")),
                   request.source,
                   "choose one by its number (--labels N) or by its format (--format NAME):" +
                       list);
}

ImportedDataset readSource(const ImportSource& source, const ImageFinder& finder,
                           const ImportRequest& request, ImportWorkspace& workspace,
                           const Monitor& monitor)
{
    DatasetAssembler assembler(source, finder, request, workspace, monitor);
    const auto [found, unread] = recogniseFiles(source, finder, request.format, monitor);
    const bool hasImages = !finder.chosenImages().empty();
    if (found.empty()) {
        // What is given beside a folder of images is meant as their labels.
        const bool wantsLabels =
            request.format ? request.format != "images" : request.imagesFolder.has_value();
        if (!hasImages || wantsLabels)
            throw nothingFound(request, unread);
        ImportedDataset imported = assembler.assemble(nullptr);
        if (imported.dataset.images.empty())
            throw nothingImported(source, imported.problems, false);
        append(imported.problems, unread);
        return imported;
    }

    for (const FormatFiles& files : found)
        assembler.read(files);
    const std::vector<LabelSet> sets = assembler.labelSets();
    if (sets.empty())
        throw nothingImported(source, assembler.failures(), hasImages);
    ImportedDataset imported = assembler.assemble(&choose(sets, source, request));
    if (std::cmp_equal(std::ranges::count_if(imported.dataset.images, &Image::labelled),
                       imported.assumedEmpty.size()))
        throw nothingImported(source, imported.problems, hasImages);
    append(imported.problems, unread);
    return imported;
}

} // namespace

std::vector<std::string> importFormatNames()
{
    std::vector<std::string> names;
    std::ranges::transform(labelFormats(), std::back_inserter(names), &LabelFormat::name);
    names.emplace_back("images");
    return names;
}

ImportedDataset readDataset(const ImportRequest& request, ImportWorkspace& workspace,
                            const Monitor& monitor)
{
    requireSound(request);
    monitor.advance({"Looking for labels"});
    std::vector<Problem> problems;
    const auto opened = [&](const Path& given, const Path& subfolder, std::optional<int> every) {
        if (isZip(given))
            problems =
                unpackZip(given, workspace.copies() / subfolder, request.hints.encoding, monitor);
        else if (isVideo(given))
            extractFrames(given, workspace.copies() / subfolder, every, monitor);
        else
            return given;
        return workspace.copies() / subfolder;
    };
    const ImportSource source(opened(request.source, {}, request.every), request.hints);
    std::optional<Path> images;
    if (request.imagesFolder) // Labels may be for any frame of a video.
        images = opened(*request.imagesFolder, "images", request.every.value_or(1));

    ImageFinder finder(source, images,
                       isZip(request.source) ? std::optional(absolutePath(request.source))
                                             : std::nullopt);
    if (finder.chosenImages().empty())
        finder.alsoLookAmong(workspace.knownImages);
    ImportedDataset imported = readSource(source, finder, request, workspace, monitor);
    imported.problems.insert(imported.problems.begin(), problems.begin(), problems.end());
    for (Image& image : imported.dataset.images)
        image.split = request.split == Split::None ? image.split : request.split;
    return imported;
}

} // namespace headroom
