#include "engine/formats/export.h"

#include "engine/formats/label_format.h"
#include "engine/formats/readers/yolo_classes.h"
#include "engine/formats/writers/writer.h"
#include "engine/imaging/fingerprinting.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/image_header.h"
#include "engine/text/text.h"

#include <map>
#include <set>

namespace headroom {

namespace {

struct Writer {
    ExportChoice choice;
    void (*write)(ExportContext&);
    std::string imageFolder; ///< `{}` stands for the split.
    bool listsClasses = false;
};

const std::vector<Writer>& writers()
{
    static const std::vector<Writer> all{
        {{"coco", "COCO"}, writeCoco, "images/{}", true},
        {{"voc", "Pascal VOC"}, writeVoc, "JPEGImages"},
        {{"yolo", "YOLO"}, writeYolo, "images/{}", true},
        {{"labelme", "LabelMe"}, writeLabelMe, "{}"},
        {{"cvat", "CVAT"}, writeCvat, "images/{}", true},
        {{"csv", "CSV"}, writeCsv, "images/{}"},
        {{"masks", "Label maps"}, writeLabelMaps, "images/{}", true}};
    return all;
}

/// Copies images under names that stay apart in any letter case and with any extension.
class Copier {
public:
    Copier(Path folder, const Writer& writer, const PixelMapping& mapping)
        : m_folder(std::move(folder)), m_writer(writer), m_mapping(mapping)
    {
    }

    Path copy(const Image& image)
    {
        requireSamePicture(image);
        const std::string split = nameOf(image.split);
        const Path below = std::vformat(m_writer.imageFolder, std::make_format_args(split));
        createFolder(m_folder / below);

        // Other tools differ on EXIF and on bands, and show 12 bits as black. They get what
        // Headroom sees.
        std::string bytes = readImageBytes(image.file);
        const ImageHeader header = readHeader(bytes);
        const bool hasOtherBands = header.format == ImageFormat::Tiff && m_mapping.bands;
        const bool converts =
            header.orientation != 1 || hasOtherBands ||
            (!header.isPlain && !decodePreview(std::move(bytes), image.file).traits.isOrdinary);
        const Path file =
            unusedName(below, image.file, extensionFor(image.file, header.format, converts));
        if (converts)
            writeImage(m_folder / file, readImage(image.file, m_mapping));
        else
            fs::copy_file(image.file, m_folder / file);
        m_converted += converts ? 1 : 0;
        return file;
    }

    std::size_t converted() const { return m_converted; }

private:
    static Path extensionFor(const Path& file, ImageFormat format, bool converts)
    {
        using enum ImageFormat;
        // A photo that has been compressed with a loss would only grow as a PNG.
        if (converts)
            return format == Jpeg || format == Heic || format == Avif ? ".jpg" : ".png";
        static const std::set<std::string> usual{".jpg",  ".jpeg", ".png", ".bmp", ".tif",
                                                 ".tiff", ".webp", ".mpo", ".pgm", ".ppm"};
        static const std::map<ImageFormat, const char*> own{{Jpeg, ".jpg"},  {Png, ".png"},
                                                            {Webp, ".webp"}, {Tiff, ".tif"},
                                                            {Bmp, ".bmp"},   {Other, ".ppm"}};
        return usual.contains(extensionOf(file)) ? file.extension() : own.at(format);
    }

    Path unusedName(const Path& below, const Path& file, const Path& extension)
    {
        std::string base(trimmed(toUtf8(file.stem())));
        std::ranges::replace(base, '\\', '_');
        // Its YOLO labels, if empty, would be taken for a list of images or classes, or be hidden.
        const Path labels = pathFromUtf8(base + ".txt");
        const bool isReserved =
            m_writer.choice.name == "yolo" &&
            (splitNamed(base) != Split::None || listsYoloClasses(labels) ||
             caseFolded(base).starts_with("readme") || caseFolded(base).starts_with("license"));
        if (base.starts_with('.') || isReserved)
            base.insert(0, "image-");

        std::set<std::string>& used = m_used[below];
        std::string stem = base;
        for (int copy = 2;
             used.contains(caseFolded(stem)) || used.contains(caseFolded(stem + toUtf8(extension)));
             ++copy)
            stem = std::format("{}-{}", base, copy);
        used.insert({caseFolded(stem), caseFolded(stem + toUtf8(extension))});
        return (below / pathFromUtf8(stem)) += extension;
    }

    Path m_folder;
    const Writer& m_writer;
    PixelMapping m_mapping;
    std::map<Path, std::set<std::string>> m_used;
    std::size_t m_converted = 0;
};

void remarkOnLosses(const ExportContext& job, const std::string& title, ExportReport& report)
{
    constexpr std::size_t mostNamed = 3;
    constexpr const char* listName = "README.losses.txt";
    std::string list;
    for (const ExportLoss& loss : job.losses) {
        std::vector<std::string> objects;
        objects.reserve(loss.objects.size());
        for (const auto& [image, number, className] : loss.objects)
            objects.push_back(
                std::format("object {} ('{}') of {}", number, className, toUtf8(image)));
        const std::string start =
            std::format("{} {} of {}", title, loss.what, counted(objects.size(), "object"));
        const bool isCut = objects.size() > mostNamed + 1;
        report.remarks.push_back(
            std::format("{}: {}{}.", start, listed(objects, mostNamed),
                        isCut ? std::format(", which {} lists", listName) : ""));
        list += isCut ? std::format("{}:\n  {}\n\n", start, join(objects, "\n  ")) : "";
    }
    if (!list.empty())
        writeFile(job.prepare(listName), list);
    report.losses = job.losses;
    if (const auto count = std::ranges::count_if(
            job.copies, [](const ExportedImage& copy) { return !copy.image->ignored.empty(); });
        count > 0)
        report.remarks.push_back(
            std::format("In {}, an import left out an object that it could not use. Other tools "
                        "will treat such objects as background.",
                        counted(static_cast<std::size_t>(count), "image")));
}

} // namespace

std::vector<ExportChoice> exportFormats()
{
    std::vector<ExportChoice> choices;
    std::ranges::transform(writers(), std::back_inserter(choices), &Writer::choice);
    return choices;
}

ExportReport writeDataset(const Dataset& dataset, const ExportOptions& options, const Path& folder,
                          const Monitor& monitor)
{
    const std::string& format = options.format;
    const auto writer =
        std::ranges::find(writers(), format, [](const Writer& one) { return one.choice.name; });
    if (writer == writers().end())
        throw badInput(std::format("cannot export the format '{}'", format), {},
                       "choose one of " + join(exportFormatNames(), ", "));

    if (!options.task.empty() &&
        (format != "yolo" || std::ranges::count(exportTasks, options.task) == 0))
        throw badInput(
            std::format("cannot export the task '{}' as {}", options.task, writer->choice.title),
            {}, "only YOLO needs one, and knows " + listed(exportTasks, exportTasks.size()));

    ExportContext job{dataset, folder, options.task, monitor};
    Copier copier(folder, *writer, dataset.mapping);
    ExportReport report;
    std::size_t undecided = 0;
    for (const Split split : allSplits) {
        for (const Image* image : dataset.labelledImages(split)) {
            monitor.advance({"Copying images", std::ssize(job.copies), std::ssize(dataset.images)});
            if (!image->undecidedRegions().empty()) {
                ++undecided; // Other tools would take its doubtful objects for background.
                continue;
            }
            job.copies.push_back({image, copier.copy(*image)});
            report.boxes += image->annotations.size();
        }
    }
    report.images = job.copies.size();
    writer->write(job);
    if (format != "masks" && format != "coco")
        job.lose("cannot tell from single objects the label-map regions",
                 [](const Image&, const Annotation& one) { return one.shape.isStuff(); });
    remarkOnLosses(job, writer->choice.title, report);
    if (!writer->listsClasses)
        writeFile(job.prepare(classListName), join(dataset.classNames(), "\n") + '\n');

    if (format != "yolo" && std::ranges::any_of(dataset.classes, [](const ObjectClass& one) {
            return one.gapBefore > 0;
        }))
        report.remarks.push_back(std::format("{} cannot hold the gaps between the classes' "
                                             "indices, so it renumbers the classes in their order.",
                                             writer->choice.title));
    if (copier.converted() > 0)
        report.remarks.push_back(
            std::format("Converted {} to upright 8-bit PNG or JPEG, as Headroom shows them.",
                        counted(copier.converted(), "image")));
    if (undecided > 0)
        report.remarks.push_back(
            std::format("Left out {} with suggestions that are yet to be accepted or rejected.",
                        counted(undecided, "image")));
    if (const std::size_t left = dataset.images.size() - report.images - undecided; left > 0)
        report.remarks.push_back(std::format("Left out {} not labelled yet.",
                                             counted(left, "image that is", "images that are")));
    return report;
}

std::vector<std::string> exportFormatNames()
{
    std::vector<std::string> names;
    std::ranges::transform(exportFormats(), std::back_inserter(names), &ExportChoice::name);
    return names;
}

} // namespace headroom
