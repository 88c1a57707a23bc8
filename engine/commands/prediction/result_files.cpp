#include "engine/commands/prediction/result_files.h"

#include "engine/catalogue/coco_classes.h"
#include "engine/commands/prediction/result_tables.h"
#include "engine/dataset/dataset_json.h"
#include "engine/formats/source.h"
#include "engine/formats/writers/label_maps.h"
#include "engine/geometry/polygon.h"
#include "engine/imaging/drawing.h"
#include "engine/imaging/image_file.h"
#include "engine/imaging/mask_pixels.h"
#include "engine/imaging/video_stream.h"
#include "engine/postprocessing/label_maps.h"
#include "engine/system/files.h"
#include "engine/text/text.h"

#include <charconv>

namespace headroom {
namespace {

class CocoResultWriter : public ResultWriter {
public:
    CocoResultWriter(const Path& file, ModelDescription model)
        : m_file(file), m_model(std::move(model))
    {
    }

    void write(const FrameResult& result) override
    {
        const std::int64_t image = imageIdOf(result);
        for (std::size_t index = 0; index < result.detections.size(); ++index) {
            const auto label = static_cast<std::size_t>(result.detections[index].label);
            Json object = objectToJson(result, index, m_model);
            object.erase("path");
            object.update({{"image_id", image},
                           {"category_id", m_model.classes == cocoClasses()
                                               ? cocoCategoryIds().at(label)
                                               : static_cast<std::int64_t>(label) + 1}});
            m_file.append((m_file.isBegun() ? ",\n" : "[\n") + toText(object));
        }
    }

    void finish() override { m_file.append(m_file.isBegun() ? "\n]\n" : "[]\n"); }

private:
    /// The number that an image is named by, as in COCO itself, or else the next that is free.
    std::int64_t imageIdOf(const FrameResult& result)
    {
        const std::string stem = toUtf8(result.name.stem());
        std::int64_t named = 0;
        const auto [end, error] = std::from_chars(stem.data(), stem.data() + stem.size(), named);
        const bool isNamed =
            !result.frame && error == std::errc() && end == stem.data() + stem.size();
        return m_lastId =
                   isNamed && named > m_lastId ? named : std::max<std::int64_t>(m_lastId, 0) + 1;
    }

    GrowingFile m_file;
    ModelDescription m_model;
    std::int64_t m_lastId = -1;
};

/// Writes a file for each result into a folder.
class FolderWriter : public ResultWriter {
protected:
    FolderWriter(Path folder, ModelDescription model)
        : m_folder(std::move(folder)), m_model(std::move(model))
    {
        requireVacant(m_folder);
    }

    const Path& folder() const { return m_folder; }
    const ModelDescription& model() const { return m_model; }

    /// No two are the same in any letter case. Its folder is created.
    Path claim(const Path& name, const std::string& extension)
    {
        Path own = Path(name).replace_extension(extension);
        for (int number = 1; !m_taken.insert(caseFolded(toUtf8(own))).second; ++number)
            own = Path(name) += number == 1 ? extension : std::format(".{}{}", number, extension);
        createFolder((m_folder / own).parent_path());
        return m_folder / own;
    }

    /// The frames of a video go into a folder of its name.
    Path fileFor(const FrameResult& result, const std::string& extension)
    {
        if (!result.frame)
            return claim(result.name, extension);
        createFolder(m_folder / result.name);
        return m_folder / result.name / std::format("frame_{:06}{}", *result.frame, extension);
    }

private:
    Path m_folder;
    ModelDescription m_model;
    std::set<std::string> m_taken{"classes.txt"};
};

class YoloResultWriter : public FolderWriter {
public:
    YoloResultWriter(const Path& into, const ModelDescription& of) : FolderWriter(into, of) {}

    void write(const FrameResult& result) override
    {
        std::string text;
        for (std::size_t index = 0; const auto& [shape, label, score] : result.detections) {
            text += std::format("{}{} {:.4f}", label, numbersOf(shape, result.size), score);
            text += result.trackIds.empty() ? "\n" : std::format(" {}\n", result.trackIds[index++]);
        }
        GrowingFile(fileFor(result, ".txt")).append(text);
    }

    void finish() override
    {
        GrowingFile(folder() / "classes.txt").append(join(model().classes, "\n") + '\n');
    }

private:
    static Polygon pointsOf(const Shape& shape, Size image)
    {
        if (shape.rotated())
            return shape.rectangle().corners();
        const Mask& mask = shape.mask();
        if (mask.empty())
            return {shape.box.centre(), {shape.box.width, shape.box.height}};
        const Polygon outline =
            bridged(mask.bitmap() ? MaskPatch::of(mask, image).rings() : mask.polygons());
        return outline.empty() ? shape.box.corners() : outline;
    }

    static std::string numbersOf(const Shape& shape, Size image)
    {
        const auto spell = [image](Point point) {
            return std::format(" {:.6f} {:.6f}", point.x / image.width, point.y / image.height);
        };
        std::string text;
        for (const Point point : pointsOf(shape, image))
            text += spell(point);
        for (const Keypoint& keypoint : shape.keypoints())
            text += std::format("{} {:.4f}", spell(keypoint.position), keypoint.score);
        return text;
    }
};

class LabelMapWriter : public FolderWriter {
public:
    LabelMapWriter(const Path& into, const ModelDescription& of) : FolderWriter(into, of)
    {
        if (of.task != TaskKind::Semantic)
            throw badInput(
                std::format("a model of the task {} predicts no label maps", nameOf(of.task)), {},
                "train one with the task semantic (--task)");
    }

    void write(const FrameResult& result) override
    {
        const std::size_t classes = model().classes.size();
        writeLabelMap(fileFor(result, ".png"),
                      labelMapOf(result.detections, result.size, static_cast<int>(classes)),
                      classes);
    }

    void finish() override
    {
        createFolder(folder());
        writeLabelMapClasses(folder(), model().classes, /*withBackground=*/true);
    }
};

class DrawingWriter : public FolderWriter {
public:
    DrawingWriter(const Path& into, const ModelDescription& of) : FolderWriter(into, of) {}

    void write(const FrameResult& result) override
    {
        if (result.frame.value_or(0) == 0)
            finish();
        if (!result.frame) {
            const Path& name = result.name;
            const bool keepsName = hasExtension(name, ".jpg") || hasExtension(name, ".jpeg") ||
                                   hasExtension(name, ".png");
            writeImage(keepsName ? claim(name, toUtf8(name.extension()))
                                 : claim(Path(name) += ".png", ".png"),
                       drawn(readImage(result.file, model().mapping), result));
            return;
        }
        if (!m_video)
            m_video = std::make_unique<Video>(result, claim(result.name, ".mp4"));
        const std::optional<VideoFrame> frame = m_video->reader.frameAt(*result.frame);
        if (!frame)
            throw badInput("this video has changed since it was predicted on", result.file);
        m_video->writer.write(drawn(frame->rgb, result));
    }

    void finish() override
    {
        if (const std::unique_ptr<Video> video = std::move(m_video))
            video->writer.finish();
    }

private:
    struct Video {
        Video(const FrameResult& first, const Path& copy)
            : reader(first.file), writer(copy, first.size, first.framesPerSecond)
        {
        }

        VideoReader reader;
        VideoWriter writer;
    };

    cv::Mat drawn(cv::Mat rgb, const FrameResult& result) const
    {
        drawDetections(rgb, result.detections, model().classes, model().skeletons, result.trackIds);
        return rgb;
    }

    std::unique_ptr<Video> m_video;
};

} // namespace

std::unique_ptr<ResultWriter> makeResultWriter(const ResultDestination& destination,
                                               const ModelDescription& model)
{
    switch (destination.format) {
    case ResultFormat::Coco:
        return std::make_unique<CocoResultWriter>(destination.path, model);
    case ResultFormat::Yolo:
        return std::make_unique<YoloResultWriter>(destination.path, model);
    case ResultFormat::Drawn:
        return std::make_unique<DrawingWriter>(destination.path, model);
    case ResultFormat::LabelMaps:
        return std::make_unique<LabelMapWriter>(destination.path, model);
    case ResultFormat::ObjectTable:
    case ResultFormat::CountTable:
        break;
    }
    return makeTableWriter(destination, model);
}

Json objectToJson(const FrameResult& result, std::size_t index, const ModelDescription& model)
{
    const auto& [shape, label, score] = result.detections.at(index);
    Json json{{"file_name", result.name},
              {"path", absolutePath(result.file)},
              {"category", model.classes.at(static_cast<std::size_t>(label))},
              {"bbox", shape.box},
              {"score", score}};
    if (result.frame)
        json.update({{"frame", *result.frame}, {"seconds", result.seconds}});
    if (!result.trackIds.empty())
        json["track_id"] = result.trackIds[index];
    if (model.task == TaskKind::Masks || model.task == TaskKind::Semantic)
        json.update({{"area", std::llround(shape.area())},
                     {"segmentation", segmentationToJson(shape.mask(), result.size)}});
    if (model.task == TaskKind::Keypoints)
        json["keypoints"] = Json::array();
    for (const Keypoint& keypoint : shape.keypoints())
        json["keypoints"].insert(json["keypoints"].end(),
                                 {keypoint.position.x, keypoint.position.y, keypoint.score});
    for (const auto& [x, y] : shape.rotated() ? shape.rectangle().corners() : Polygon()) {
        json["corners"].push_back(x);
        json["corners"].push_back(y);
    }
    return json;
}

} // namespace headroom
