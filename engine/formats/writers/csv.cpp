#include "engine/formats/csv_table.h"
#include "engine/formats/writers/writer.h"

#include <map>

namespace headroom {

void writeCsv(ExportContext& job)
{
    std::map<Split, std::string> tables;
    for (const auto& [image, file] : job.copies) {
        std::string& table =
            tables
                .try_emplace(image->split,
                             "filename,width,height,class,xmin,ymin,xmax,ymax,crowd,difficult\n")
                .first->second;
        const std::string start = std::format("{},{},{}", toCsvCell(toUtf8(file.filename())),
                                              image->size.width, image->size.height);
        if (image->annotations.empty())
            table += start + ",,,,,,,\n";
        for (const Annotation& annotation : image->annotations) {
            const Box& box = annotation.shape.box;
            table += std::format("{},{},{},{},{},{},{:d},{:d}\n", start,
                                 toCsvCell(job.classOf(annotation).name), spelled(box.x),
                                 spelled(box.y), spelled(box.right()), spelled(box.bottom()),
                                 annotation.crowd, annotation.difficult);
        }
    }
    for (const auto& [split, table] : tables)
        writeFile(job.prepare(nameOf(split) + "_labels.csv"), table);
    using enum ExportContext::Part;
    job.cannotHold({Mask, RotatedBox, Keypoints, Track, Attributes});
}

} // namespace headroom
