#include "engine/catalogue/catalogue.h"
#include "engine/imaging/resize.h"
#include "engine/neural/boxes/candidates.h"
#include "engine/neural/export/tracer.h"
#include "engine/neural/layers/roi_align.h"
#include "engine/onnx/model_file.h"
#include "engine/onnx/postprocessing.h"
#include "engine/onnx/preprocessing.h"
#include "engine/onnx/rotated_boxes.h"
#include "engine/onnx/session.h"
#include "engine/onnx/translation.h"
#include "tests/neural/cases.h"
#include "tests/support/fixtures.h"

#include <opencv2/core.hpp>

#include <numbers>

namespace headroom::test {
namespace {

using onnx::Type;
using onnx::Value;

cv::Mat noise(Size size)
{
    cv::Mat rgb(size.height, size.width, CV_8UC3);
    cv::RNG(1).fill(rgb, cv::RNG::UNIFORM, 0, 256);
    return rgb;
}

/// Runs nodes in ONNX Runtime. Their result comes back as the scores of a complete file.
class Bench {
public:
    explicit Bench(const std::function<Value(const Value&)>& nodes)
    {
        onnx::Graph graph;
        const Value scores =
            reshape(nodes(graph.addInput("image", Type::Byte, {"height", "width", 3})), {-1});
        graph.addOutput("boxes", concat(onnx::Values(4, unsqueeze(scores, 1)), 1), {"n", 4});
        graph.addOutput("scores", scores, {"n"});
        graph.addOutput("labels", cast(scores, Type::Long), {"n"});
        onnx::writeModel(m_scratch / "a.onnx", graph, {});
        onnx::checkModel(m_scratch / "a.onnx");
        m_session.emplace(m_scratch / "a.onnx");
    }

    Tensor operator()(const cv::Mat& rgb)
    {
        std::vector<double> values;
        for (const Detection& one : m_session->detect(rgb))
            values.push_back(one.score);
        return torch::tensor(values, torch::kFloat);
    }

private:
    Scratch m_scratch;
    std::optional<onnx::Session> m_session;
};

Value listOf(onnx::Graph& graph, const Tensor& tensor)
{
    return graph.floats({tensor.data_ptr<float>(), tensor.data_ptr<float>() + tensor.numel()});
}

void limitsDropOnlyTheTailInHeadroomAndInAFile()
{
    // Boxes in a row that do not touch, of which 7,000 score above the tail.
    constexpr std::int64_t count = 9000;
    const Tensor lefts = torch::arange(count, torch::kFloat);
    const Tensor boxes = torch::stack({lefts, lefts * 0, lefts + 0.5, lefts * 0 + 1}, 1);
    for (const auto& [sure, expected] : {std::pair(7000, 7000), std::pair(10, 1000)}) {
        const Tensor scores = torch::where(lefts >= count - sure, 0.5, 0.01).to(torch::kFloat);
        const PostprocessOptions postprocessOptions{.maxIou = 0.5};
        const auto found =
            selectDetections({Candidates{scores.view({1, -1, 1}), boxes.unsqueeze(0)}},
                             postprocessOptions, ScoreCutoff::forScoring());
        Bench file([&](const Value& image) {
            onnx::Graph& graph = *image.graph;
            return onnx::postprocess({reshape(listOf(graph, scores), {-1, 1}),
                                      reshape(listOf(graph, boxes), {-1, 4})},
                                     1, postprocessOptions,
                                     {graph.scalar(scoringThreshold, Type::Float),
                                      graph.scalar(tailScore, Type::Float)})
                .scores;
        });
        expect(std::ssize(found.at(0)) == expected &&
               file(cv::Mat::zeros(1, 1, CV_8UC3)).size(0) == expected);
    }
}

void aFileHasTheSameRotatedIou()
{
    torch::manual_seed(0);
    const Tensor boxes = torch::rand({300, 5}) * torch::tensor({30, 30, 40, 40, 7}) + 1;
    // With sides that lie along the first one's, and the same box again.
    boxes.slice(0, 1, 20).select(1, 4).fill_(boxes[0][4]);
    boxes[1] = boxes[0];
    const auto rectangleAt = [table = boxes.accessor<float, 2>()](std::int64_t index) {
        const auto row = table[index];
        return RotatedBox{{row[0], row[1]}, row[2], row[3], row[4] * 180 / std::numbers::pi};
    };
    Bench file([&](const Value& image) {
        const Value all = reshape(listOf(*image.graph, boxes), {-1, 5});
        return onnx::rotatedIou(slice(all, 0, 0, 1), all);
    });
    const Tensor found = file(cv::Mat::zeros(1, 1, CV_8UC3));
    for (std::int64_t index = 0; index < boxes.size(0); ++index)
        expectBelow(std::abs(found[index].item<double>() -
                             intersectionOverUnion(rectangleAt(0), rectangleAt(index))),
                    1e-5);
}

Tensor batchOf(const cv::Mat& rgb)
{
    return torch::from_blob(rgb.data, {1, rgb.rows, rgb.cols, 3}, torch::kByte).to(torch::kFloat);
}

Bench translated(const std::function<Tensor(const Tensor&)>& function)
{
    const std::vector traces =
        traceCalls([&](const Tensor& input) { return NamedTensors{{"result", function(input)}}; },
                   {{1, 16, 16, 3}, {1, 2, 2, 3}, {1, 6, 16, 3}, {1, 16, 10, 3}});
    return Bench([&](const Value& image) {
        return onnx::TraceTranslator(traces, Type::Float)
            .applyTo({unsqueeze(cast(image, Type::Float), 0)})
            .at("result");
    });
}

void aFileResizesToTheSamePixels()
{
    constexpr InputView view{70};
    Bench bench([&](const Value& image) { return onnx::preprocess(image, view).pixels; });
    for (const Size size :
         {Size{1, 1}, {70, 33}, {71, 70}, {140, 140}, {23, 9}, {3, 997}, {4001, 3001}}) {
        const cv::Mat rgb = noise(size);
        const Size content = view.inputFor(size);
        expect(bench(rgb).equal(
                   batchOf(padded(resizedExactly(rgb, content), aligned(content, 32))).flatten()),
               std::format("at {} x {}", size.width, size.height));
    }
}

void aRecordingHoldsAtOtherSizes()
{
    const auto function = [](const Tensor& images) {
        const Tensor rows =
            images.mean(3).view({images.size(1), -1}) * torch::arange(images.size(2));
        const Tensor all = (rows / torch::tensor({2 * images.size(1) + 1})).flatten();
        return std::get<0>(all.topk(std::min<std::int64_t>(50, all.size(0))));
    };
    Bench bench = translated(function);
    for (const Size size : {Size{3, 5}, {13, 7}, {9, 30}})
        expect(bench(noise(size)).allclose(function(batchOf(noise(size))), 1e-4));
}

void suppressionAndPoolingAreSingleOperators()
{
    const auto function = [](const Tensor& images) {
        const Tensor corners = images.flatten(0, 2).slice(1, 0, 2) / 8;
        const Tensor boxes = torch::cat({corners, corners + 12}, 1);
        const Tensor kept =
            batchedNms(boxes, torch::full_like(boxes.select(1, 0).to(torch::kLong), 0), 1, 0.3, 4);
        const std::vector maps{images.permute({0, 3, 1, 2})};
        return RoiAlign(maps, 4)(boxes.index_select(0, kept), 2);
    };
    Bench bench = translated(function);
    for (const Size size : {Size{12, 13}, {9, 30}}) {
        const Tensor expected = function(batchOf(noise(size)));
        expect(expected.size(0) == 4 && bench(noise(size)).allclose(expected.flatten(), 1e-4));
    }
}

void whatCannotBeTranslatedIsRefused()
{
    const auto expectRefusal = [](const std::string& why, const auto& function) {
        const std::optional<Error> error = errorOf([&] { translated(function); });
        expect(error && contains(error->what(), why), why);
    };
    expectRefusal("'cumsum' has no translation", [](const Tensor& x) { return x.cumsum(1); });
    expectRefusal("operators change",
                  [](const Tensor& x) { return x.size(1) > 4 ? x.relu() : x.neg(); });
    expectRefusal("cannot be derived from any tensor's shape",
                  [](const Tensor& x) { return x * (1000 / x.size(1)); });
}

} // namespace

std::vector<Case> exportCases()
{
    return {
        {"a file resizes to the same pixels", aFileResizesToTheSamePixels},
        {"limits drop only the tail, in Headroom and in a file",
         limitsDropOnlyTheTailInHeadroomAndInAFile},
        {"a file has the same rotated IoU", aFileHasTheSameRotatedIou},
        {"a recording holds at other sizes", aRecordingHoldsAtOtherSizes},
        {"suppression and pooling are single operators", suppressionAndPoolingAreSingleOperators},
        {"what cannot be translated is refused", whatCannotBeTranslatedIsRefused}};
}

} // namespace headroom::test
