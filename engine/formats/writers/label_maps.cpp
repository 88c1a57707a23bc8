#include "engine/formats/writers/label_maps.h"

#include "engine/dataset/label_painter.h"
#include "engine/formats/label_format.h"
#include "engine/formats/writers/writer.h"
#include "engine/imaging/image_file.h"

#include <opencv2/core.hpp>

namespace headroom {

void writeLabelMap(const Path& file, const LabelMap& map, std::size_t classes)
{
    cv::Mat_<std::uint16_t> wide(map.size().height, map.size().width);
    std::ranges::transform(map.labels(), wide[0],
                           [](LabelMap::Label label) { return static_cast<std::uint16_t>(label); });
    cv::Mat pixels;
    wide.convertTo(pixels, classes < 0xFF ? CV_8U : CV_16U);
    createFolder(file.parent_path());
    writeFile(file, encodePng(pixels));
}

void writeLabelMapClasses(const Path& folder, const std::vector<std::string>& classes,
                          bool withBackground)
{
    // With their indices, names that start with a number cannot be mistaken for such rows.
    std::string text;
    for (std::size_t label = 0; label < classes.size() + (withBackground ? 1 : 0); ++label)
        text +=
            std::format("{} {}\n", label, label < classes.size() ? classes[label] : backgroundName);
    createFolder(folder);
    writeFile(folder / classListName, text);
}

void writeLabelMaps(ExportContext& job)
{
    const LabelPainter painter(job.dataset);
    const std::size_t classes = job.dataset.classes.size();
    bool hasBackground = false;
    for (const auto& [image, file] : job.copies) {
        const LabelMap map = painter.labelMapOf(*image);
        hasBackground = hasBackground || map.areas().contains(static_cast<int>(classes));
        writeLabelMap(
            job.prepare(("masks" / file.lexically_relative("images")).replace_extension(".png")),
            map, classes);
    }
    writeLabelMapClasses(job.folder, job.dataset.classNames(), hasBackground);
    job.lose("mark as ignored, for want of an outline, the boxes",
             [](const Image&, const Annotation& one) { return one.shape.mask().empty(); });
    job.lose("keep only the class and the pixels", [](const Image&, const Annotation& one) {
        return !one.shape.mask().empty() && !one.shape.isStuff();
    });
}

} // namespace headroom
