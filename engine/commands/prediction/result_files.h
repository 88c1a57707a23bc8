#pragma once

#include "engine/catalogue/model_description.h"
#include "engine/commands/prediction/frame_result.h"
#include "engine/text/json.h"

#include <memory>

// Saving what a model found, a frame at a time.
namespace headroom {

class ResultWriter {
public:
    virtual ~ResultWriter() = default;

    virtual void write(const FrameResult& result) = 0;
    /// Completes the files with the frames so far.
    virtual void finish() {}
};

enum class ResultFormat {
    ObjectTable, ///< A CSV file with a row for each object.
    CountTable,  ///< A CSV file with a row for each frame, and a column for each class.
    Coco,        ///< A file of COCO results.
    Yolo,        ///< A folder with a text file for each frame.
    Drawn,       ///< A folder with a drawn copy of each image and video.
    LabelMaps,   ///< A folder with a PNG file for each frame.
};

inline bool goesIntoFolder(ResultFormat format)
{
    return format >= ResultFormat::Yolo;
}

struct ResultDestination {
    ResultFormat format = ResultFormat::ObjectTable;
    Path path;
    /// For a table. With commas in numbers, the cells are separated by semicolons, as Excel expects
    /// in such a locale.
    bool usesDecimalComma = false;
};

/// Refuses a folder that is not empty. A file is replaced, though not before the first frame.
std::unique_ptr<ResultWriter> makeResultWriter(const ResultDestination& destination,
                                               const ModelDescription& model);

/// One of a frame's objects, with the keys that docs/cli.md lists for `predict`.
Json objectToJson(const FrameResult& result, std::size_t index, const ModelDescription& model);

} // namespace headroom
