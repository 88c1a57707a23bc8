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
    ExportedFeatures (*write)(const ExportContext&);
    std::string imageFolder; ///< `{}` stands for the split.
    bool listsClasses = false;
};

const std::vector<Writer>& writers()
{
    static const std::vector<Writer> all{{{"coco", "COCO"}, writeCoco, "images/{}", true},
                                         {{"voc", "Pascal VOC"}, writeVoc, "JPEGImages"},
                                         {{"yolo", "YOLO"}, writeYolo, "images/{}", true},
                                         {{"labelme", "LabelMe"}, writeLabelMe, "{}"},
                                         {{"cvat", "CVAT"}, writeCvat, "images/{}", true},
                                         {{"csv", "CSV"}, writeCsv, "images/{}"}};
    return all;
}

/// Copies images under names that stay apart in any letter case and with any extension.
class Copier {
public:
    Copier(Path folder, const Writer& writer, std::optional<Levels> levels)
        : m_folder(std::move(folder)), m_writer(writer), m_levels(levels)
    {
    }

    Path copy(const Image& image)
    {
        requireSamePicture(image);
        const std::string split = nameOf(image.split);
        const Path below = std::vformat(m_writer.imageFolder, std::make_format_args(split));
        createFolder(m_folder / below);

        // Other tools differ on EXIF, and show 12 bits as black. They get what Headroom sees.
        std::string bytes = readImageBytes(image.file);
        const ImageHeader header = readHeader(bytes);
        const bool converts =
            header.orientation != 1 ||
            (!header.isPlain && decodePreview(std::move(bytes), image.file).range);
        const bool becomesPng = converts && !header.isJpeg;
        Path extension =
            converts || !hasImageExtension(image.file) ? ".jpg" : image.file.extension();
        const Path file = unusedName(below, image.file, becomesPng ? ".png" : extension);
        if (converts)
            writeImage(m_folder / file, readImage(image.file, m_levels));
        else
            fs::copy_file(image.file, m_folder / file);
        m_converted += converts ? 1 : 0;
        return file;
    }

    std::size_t converted() const { return m_converted; }

private:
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
    std::optional<Levels> m_levels;
    std::map<Path, std::set<std::string>> m_used;
    std::size_t m_converted = 0;
};

void remarkOnLosses(const ExportContext& job, const ExportedFeatures& kept,
                    const std::string& title, ExportReport& report)
{
    const auto remark = [&](bool isKept, std::string_view what, const auto& has) {
        std::size_t count = 0;
        for (const ExportedImage& copy : job.copies)
            count += static_cast<std::size_t>(std::ranges::count_if(copy.image->annotations, has));
        if (!isKept && count > 0)
            report.remarks.push_back(std::format("{} cannot hold {} of {}.", title, what,
                                                 counted(count, "box", "boxes")));
    };
    remark(kept.polygons, "the polygons",
           [](const Annotation& one) { return !one.shape.mask().polygons().empty(); });
    remark(kept.keypoints, "the keypoints",
           [](const Annotation& one) { return !one.shape.keypoints().empty(); });
    remark(kept.crowd, "the crowd flag", &Annotation::crowd);
    remark(kept.difficult, "the difficult flag", &Annotation::difficult);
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

ExportReport writeDataset(const Dataset& dataset, const std::string& format, const Path& folder,
                          const Monitor& monitor)
{
    const auto writer =
        std::ranges::find(writers(), format, [](const Writer& one) { return one.choice.name; });
    if (writer == writers().end())
        throw badInput(std::format("cannot export the format '{}'", format), {},
                       "choose one of " + join(exportFormatNames(), ", "));

    ExportContext job{dataset, folder, {}, monitor};
    Copier copier(folder, *writer, dataset.levels);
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
    remarkOnLosses(job, writer->write(job), writer->choice.title, report);
    if (!writer->listsClasses)
        writeFile(job.prepare(classListName), join(dataset.classNames(), "\n") + '\n');

    if (copier.converted() > 0)
        report.remarks.push_back(std::format(
            "Converted {} to 8 bits with any EXIF rotation applied, as Headroom shows them.",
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
