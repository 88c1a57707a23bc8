#include "engine/formats/coco_results.h"

#include "engine/formats/json_values.h"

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

class CocoResultsScorer {
public:
    void readTruth(const Path& file)
    {
        const Json document = readJson(file);
        for (const Json& category : listOf(document, "categories", file)) {
            m_labels.emplace(textOf(category.at("id")), static_cast<int>(m_classNames.size()));
            m_classNames.push_back(textOf(category.value("name", category["id"])));
        }
        for (const Json& image : listOf(document, "images", file))
            m_images[keyOf(image.at("id"))];
        for (const Json& object : listOf(document, "annotations", file)) {
            const Box box = finiteBoxOf(object, file);
            if (const auto label = m_labels.find(textOf(object.at("category_id")));
                label != m_labels.end())
                imageOf(object, file)
                    .truths.push_back({box, label->second, object.value("area", box.area()),
                                       flagOf(object, "iscrowd"), flagOf(object, "difficult")});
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
                image.detections.push_back(
                    {finiteBoxOf(result, file), label->second, result.at("score").get<double>()});
        }
    }

    Scores scores(std::optional<std::size_t> maxDetections) const
    {
        DetectionLimit limit;
        for (const auto& [key, image] : m_images)
            limit.addImage(image.truths);
        CocoEvaluator scorer(m_classNames, maxDetections.value_or(limit.value()));
        for (const auto& [key, image] : m_images)
            scorer.process(image.truths, image.detections);
        return scorer.evaluate();
    }

private:
    struct Contents {
        std::vector<GroundTruth> truths;
        std::vector<Detection> detections;
    };

    static Box finiteBoxOf(const Json& object, const Path& file)
    {
        const Box box = boxOf(object.at("bbox"));
        if (!std::isfinite(box.right() + box.bottom()))
            throw badInput(std::format("the bbox {} is not four numbers", toText(object["bbox"])),
                           file);
        return box;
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

    std::vector<std::string> m_classNames;
    std::map<std::string, int> m_labels;
    std::map<ImageKey, Contents> m_images;
};

} // namespace

Scores scoreCocoResults(const Path& truthFile, const Path& resultsFile,
                        std::optional<std::size_t> maxDetections)
{
    CocoResultsScorer comparison;
    readingJson(truthFile, [&] { comparison.readTruth(truthFile); });
    readingJson(resultsFile, [&] { comparison.readResults(resultsFile); });
    return comparison.scores(maxDetections);
}

} // namespace headroom
