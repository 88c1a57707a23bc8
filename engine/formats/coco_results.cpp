#include "engine/formats/coco_results.h"

#include "engine/formats/json_values.h"
#include "engine/formats/readers/coco_objects.h"
#include "engine/geometry/rasterising.h"
#include "engine/imaging/image_file.h"
#include "engine/metrics/coco_evaluator.h"
#include "engine/tasks/task.h"

#include <format>
#include <map>

namespace headroom {
namespace {

/// Orders whole numbers by value, as pycocotools does. The order decides between equal scores.
using ImageKey = std::pair<std::size_t, std::string>;

ImageKey keyOf(const Json& id)
{
    const std::string text = textOf(id);
    return {text.size(), text};
}

Box finiteBoxOf(const Json& object)
{
    const Box box = boxOf(object.at("bbox"));
    if (!std::isfinite(box.right() + box.bottom()))
        throw badInput(std::format("the bbox {} is not four numbers", toText(object["bbox"])));
    return box;
}

/// The points of a flat list in which each has `columns` numbers.
Polygon finitePointsOf(const Json& object, const char* key, std::size_t columns)
{
    const Json& numbers = object.at(key);
    Polygon points;
    for (std::size_t at = 0; at + columns <= numbers.size(); at += columns) {
        if (const Point point{numberOf(numbers.at(at)), numberOf(numbers.at(at + 1))};
            std::isfinite(point.x + point.y))
            points.push_back(point);
    }
    if (points.empty() || points.size() * columns != numbers.size())
        throw badInput(std::format(
            "a result's '{}' is not a flat list of {} numbers for each point", key, columns));
    return points;
}

bool isOfMasks(TaskKind task)
{
    return task == TaskKind::Masks || task == TaskKind::Semantic;
}

/// With its mask as a bitmap if that is to be scored, as pycocotools cuts polygons to their image.
Shape shapeIn(const Json& object, TaskKind task, std::optional<Size> image)
{
    if (task == TaskKind::Boxes)
        return finiteBoxOf(object);
    const CocoObject read = CocoObject::of(object);
    if (!read.fault.empty())
        throw badInput("an object cannot be read, as " + read.fault);
    const Shape& shape = read.annotation.shape;
    if (!std::isfinite(shape.box.right() + shape.box.bottom() + shape.area()))
        throw badInput("an object has coordinates that are not numbers");
    if (!isOfMasks(task) || shape.mask().empty() || !image)
        return shape;
    if (const RunLengths* bitmap = shape.mask().bitmap(); bitmap && bitmap->size != *image)
        throw badInput(std::format("a mask of {} x {} px belongs to an image of {} x {} px",
                                   bitmap->size.width, bitmap->size.height, image->width,
                                   image->height));
    return shape.isStuff() && task == TaskKind::Semantic
               ? shape
               : Shape{shape.box, {Mask(rasterised(shape.mask(), *image))}};
}

Shape resultShapeIn(Json result, TaskKind task, std::optional<Size> image)
{
    if (task == TaskKind::Keypoints) {
        const Polygon points = finitePointsOf(result, "keypoints", 3);
        std::vector<Keypoint> keypoints;
        for (const Point point : points)
            keypoints.push_back({point, 2});
        return {result.contains("bbox") ? finiteBoxOf(result) : extentOf({points}),
                {.keypoints = keypoints}};
    }
    if (task == TaskKind::Oriented && result.contains("corners"))
        return Shape::of(RotatedBox::around(finitePointsOf(result, "corners", 2)));
    if (isOfMasks(task) && !result.contains("segmentation"))
        throw badInput(
            std::format("a result has no 'segmentation', which the task {} needs", nameOf(task)));
    // An empty mask has no box of its own.
    if (isOfMasks(task))
        result.emplace("bbox", Json{0, 0, 0, 0});
    return Task::of(task).targetOf(shapeIn(result, task, image));
}

class CocoResultsScorer {
public:
    explicit CocoResultsScorer(TaskKind task) : m_kind(task) {}

    void readTruth(const Path& file)
    {
        const Json document = readJson(file);
        for (const Json& category : listOf(document, "categories", file)) {
            m_labels.emplace(textOf(category.at("id")), static_cast<int>(m_classNames.size()));
            m_classNames.push_back(textOf(category.value("name", category["id"])));
        }
        for (const Json& image : listOf(document, "images", file))
            m_images[keyOf(image.at("id"))].size = sizeIn(image);
        for (const Json& object : listOf(document, "annotations", file)) {
            const auto label = m_labels.find(textOf(object.at("category_id")));
            if (label == m_labels.end())
                continue;
            Contents& image = imageOf(object, file);
            const Shape shape = shapeIn(object, m_kind, image.size);
            image.truths.push_back(
                m_task.truthOf({shape, label->second, object.value("area", shape.area()),
                                flagOf(object, "iscrowd"), flagOf(object, "difficult")}));
        }
    }

    void readResults(const Path& file)
    {
        const Json results = readJson(file);
        if (!results.is_array())
            throw badInput("this is not a COCO results file", file,
                           "it should be a list of {image_id, category_id, bbox, score}");
        for (const Json& result : results) {
            Contents& image = imageOf(result, file);
            // As in pycocotools, categories that the truth does not have are not judged.
            if (const auto label = m_labels.find(textOf(result.at("category_id")));
                label != m_labels.end())
                image.detections.push_back({resultShapeIn(result, m_kind, image.size),
                                            label->second, result.at("score").get<double>()});
        }
    }

    Scores scores(std::optional<std::size_t> maxDetections) const
    {
        DetectionLimit limit(m_task.protocol());
        for (const auto& [key, image] : m_images)
            limit.addImage(image.truths);
        const std::unique_ptr<Evaluator> scorer =
            m_task.makeEvaluator(m_classNames, maxDetections.value_or(limit.value()));
        for (const auto& [key, image] : m_images)
            scorer->process(m_kind == TaskKind::Semantic ? paintedTruthsOf(image) : image.truths,
                            image.detections);
        return scorer->evaluate();
    }

private:
    struct Contents {
        std::optional<Size> size;
        std::vector<GroundTruth> truths;
        std::vector<Detection> detections;
    };

    std::vector<GroundTruth> paintedTruthsOf(const Contents& contents) const
    {
        if (!contents.size || contents.size->pixels() > mostImagePixels)
            throw badInput("the task semantic needs the width and the height of each image");
        Dataset dataset;
        for (const std::string& name : m_classNames)
            dataset.classes.push_back({std::ssize(dataset.classes), name});
        Image image{.size = *contents.size};
        for (const GroundTruth& truth : contents.truths)
            image.annotations.push_back({truth.label, truth.shape});
        return m_task.truthsOf(image, dataset);
    }

    Contents& imageOf(const Json& object, const Path& file)
    {
        const ImageKey key = keyOf(object.at("image_id"));
        const auto found = m_images.find(key);
        if (found == m_images.end())
            throw badInput(
                std::format("a box refers to image {}, which the ground-truth file does not list",
                            key.second),
                file);
        return found->second;
    }

    TaskKind m_kind;
    const Task& m_task = Task::of(m_kind);
    std::vector<std::string> m_classNames;
    std::map<std::string, int> m_labels;
    std::map<ImageKey, Contents> m_images;
};

} // namespace

Scores scoreCocoResults(const Path& truthFile, const Path& resultsFile,
                        std::optional<std::size_t> maxDetections, TaskKind task)
{
    CocoResultsScorer comparison(task);
    const auto read = [&comparison](const Path& file, auto part) {
        try {
            readingJson(file, [&] { (comparison.*part)(file); });
        } catch (const Error& error) {
            throw Error(error.kind(), error.cause(), file, error.advice());
        }
    };
    read(truthFile, &CocoResultsScorer::readTruth);
    read(resultsFile, &CocoResultsScorer::readResults);
    return comparison.scores(maxDetections);
}

} // namespace headroom
