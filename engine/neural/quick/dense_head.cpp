#include "engine/neural/quick/dense_head.h"

#include "engine/core/random.h"
#include "engine/neural/layers/head_groups.h"
#include "engine/neural/stepping/optimizer.h"

namespace headroom::quick {
namespace {

constexpr std::array<std::int64_t, 2> mapChannels{512, 1024};
constexpr std::int64_t denseWidth = 64;
constexpr int cropsPerStep = 4;
/// Of all the crops in the usual effort on ten images, which bounds its time whatever their size.
constexpr double usualPixels = 1400.0 * 256 * 256;

/// A multiple of 32 that holds the larger objects with some surroundings.
int cropSideFor(const Lessons& lessons)
{
    std::vector<double> sides{0};
    for (const Lesson* lesson : lessons) {
        for (const TargetObject& object : lesson->target.objects)
            sides.push_back(std::max(object.shape.box.width, object.shape.box.height));
    }
    std::ranges::sort(sides);
    return std::clamp(32 * static_cast<int>(std::ceil(1.8 * sides[sides.size() * 9 / 10] / 32)),
                      192, 512);
}

Size inputSizeOf(const Lesson& lesson)
{
    const Tensor& map = lesson.features.maps.front();
    return {8 * static_cast<int>(map.size(3)), 8 * static_cast<int>(map.size(2))};
}

/// What the head should find in a window of a lesson.
Target targetIn(const Lesson& lesson, const Box& window, const Box& focus)
{
    const Transform toWindow{.shift = {-window.x, -window.y}};
    std::vector<Box> ignored = lesson.target.ignored;
    if (!lesson.rejected.empty()) {
        const Box all = Box::covering(inputSizeOf(lesson));
        ignored = {{0, 0, all.width, focus.y},
                   {0, focus.bottom(), all.width, all.height},
                   {0, 0, focus.x, all.height},
                   {focus.right(), 0, all.width, all.height}};
    }
    Target target;
    for (const auto& [shape, label] : lesson.target.objects) {
        const Box visible = intersection(shape.box, window);
        if (visible.area() >= 0.7 * shape.box.area())
            target.objects.push_back({toWindow(visible), label});
        else if (visible.area() > 0)
            ignored.push_back(visible);
    }
    for (const Box& region : ignored)
        target.ignored.push_back(toWindow(region));
    return target;
}

/// Draws crops of the lessons' maps. Half are around an object of a random class, so that a rare
/// class is learnt too.
class CropSampler {
public:
    explicit CropSampler(const Lessons& lessons) : m_lessons(lessons), m_side(cropSideFor(lessons))
    {
        std::map<int, std::vector<Pick>> byLabel;
        for (const Lesson* lesson : lessons) {
            for (const auto& [shape, label] : lesson->target.objects)
                byLabel[label].push_back({lesson, shape.box});
        }
        for (auto& [label, picks] : byLabel)
            m_objects.push_back(std::move(picks));
    }

    int side() const { return m_side; }

    std::pair<Features, std::vector<Target>> batchOf(int step) const
    {
        Random random({step, std::ssize(m_lessons)});
        std::array<Pick, cropsPerStep> picks;
        Size crop{m_side, m_side};
        for (Pick& pick : picks) {
            pick = draw(random);
            const Size input = inputSizeOf(*pick.lesson);
            crop = {std::min(crop.width, input.width), std::min(crop.height, input.height)};
        }
        std::array<std::vector<Tensor>, mapChannels.size()> parts;
        std::vector<Target> targets;
        for (const auto& [lesson, focus] : picks) {
            const Size input = inputSizeOf(*lesson);
            const auto startAround = [&random](double middle, int length, int whole) {
                return 16 * std::clamp(static_cast<int>(std::lround(
                                           (middle - length * random.uniform(0.25, 0.75)) / 16)),
                                       0, (whole - length) / 16);
            };
            const int left = startAround(focus.centre().x, crop.width, input.width);
            const int top = startAround(focus.centre().y, crop.height, input.height);
            for (std::size_t level = 0; level < parts.size(); ++level) {
                const int stride = 8 << level;
                parts.at(level).push_back(lesson->features.maps[level]
                                              .narrow(2, top / stride, crop.height / stride)
                                              .narrow(3, left / stride, crop.width / stride));
            }
            targets.push_back(targetIn(
                *lesson, {1.0 * left, 1.0 * top, 1.0 * crop.width, 1.0 * crop.height}, focus));
        }
        return {{torch::cat(parts[0]), torch::cat(parts[1])}, targets};
    }

private:
    struct Pick {
        const Lesson* lesson = nullptr;
        Box focus;
    };

    Pick draw(Random& random) const
    {
        if (!m_objects.empty() && random.chance(0.5)) {
            const std::vector<Pick>& ofClass = m_objects[random.index(m_objects.size())];
            return ofClass[random.index(ofClass.size())];
        }
        const Lesson* lesson = m_lessons[random.index(m_lessons.size())];
        if (!lesson->rejected.empty())
            return {lesson, lesson->rejected[random.index(lesson->rejected.size())]};
        const Size input = inputSizeOf(*lesson);
        return {lesson, {random.uniform(0, input.width), random.uniform(0, input.height)}};
    }

    const Lessons& m_lessons;
    int m_side;
    std::vector<std::vector<Pick>> m_objects; ///< Of each class that has any.
};

} // namespace

DenseHead::DenseHead(std::int64_t classes)
    : QuickHead(0.5),
      m_head(addChild<fcos::FcosHead>(*this, "head", fcos::FcosDesign{denseWidth, 0}, classes))
{
    for (const std::int64_t channels : mapChannels) {
        const std::size_t level = m_scales.size();
        m_scales.push_back(register_parameter(std::format("scale{}", level),
                                              torch::ones({1, channels, 1, 1}), false));
        m_laterals.push_back(addChild<ConvRelu>(*this, std::format("lateral{}", level),
                                                ConvShape{channels, denseWidth, 1}));
    }
    for (const std::int64_t stride : {1, 1, 2, 1})
        m_convolutions.push_back(addChild<ConvRelu>(*this,
                                                    std::format("conv{}", m_convolutions.size()),
                                                    ConvShape{denseWidth, denseWidth, 3, stride}));
}

void DenseHead::standardiseOn(const Lessons& lessons)
{
    for (std::size_t level = 0; level < m_scales.size(); ++level) {
        const Tensor squares = torch::zeros_like(m_scales[level]);
        for (const Lesson* lesson : lessons)
            squares.add_(
                lesson->features.maps[level].to(torch::kFloat).square_().mean({2, 3}, true),
                1.0 / static_cast<double>(lessons.size()));
        // A channel that is nearly silent here may be loud in another image.
        m_scales[level].copy_((squares + 0.2 * squares.mean() + 1e-12).rsqrt());
    }
}

Features DenseHead::pyramidOf(const Features& maps) const
{
    const auto lateral = [&](std::size_t level) {
        const Tensor scale =
            torch::feature_dropout(m_scales[level].expand({maps[level].size(0), -1, 1, 1}), 0.2,
                                   torch::GradMode::is_enabled());
        return m_laterals[level]->forward(
            maps[level]
                .to(torch::kFloat, false, false, torch::MemoryFormat::ChannelsLast)
                .mul_(scale));
    };
    const Tensor coarse = lateral(1);
    const Tensor stride16 = coarse + m_convolutions[1]->forward(coarse);
    const Tensor merged =
        lateral(0) + torch::upsample_nearest2d(stride16, {maps[0].size(2), maps[0].size(3)});
    return {m_convolutions[0]->forward(merged), stride16,
            m_convolutions[3]->forward(m_convolutions[2]->forward(stride16))};
}

Candidates DenseHead::candidates(const FrozenFeatures& features)
{
    return m_head->candidates(pyramidOf(features.maps));
}

void DenseHead::learn(const Lessons& lessons, double effort, const Device& cpu,
                      const std::function<void(double)>& tick)
{
    ParameterGroup kernels{.weightDecay = 0.05, .usesMuon = true};
    ParameterGroup others;
    std::vector<Tensor> gradients;
    for (const auto& item : named_parameters()) {
        const Tensor& parameter = item.value();
        if (!parameter.requires_grad())
            continue;
        gradients.push_back(parameter.mutable_grad() = torch::zeros_like(parameter));
        (parameter.dim() > 1 && !item.key().starts_with("head") ? kernels : others)
            .parameters[item.key()] = parameter;
    }
    Optimizer optimizer(Optimizer::Kind::AdamW, {kernels, others}, cpu);
    optimizer.setOffloaded(false);

    const CropSampler sampler(lessons);
    const double work = effort * std::clamp(static_cast<double>(lessons.size()) / 10, 1.0, 3.0);
    const int steps =
        std::min(static_cast<int>(work * usualPixels / cropsPerStep / std::pow(sampler.side(), 2)),
                 static_cast<int>(work * 500));
    for (int step = 1; step <= steps; ++step) {
        const double done = static_cast<double>(step - 1) / steps;
        tick(done);
        const auto [maps, targets] = sampler.batchOf(step);
        BatchStats stats;
        for (const Target& target : targets)
            stats.add(target);
        at::_foreach_zero_(gradients);
        totalOf(m_head->losses(pyramidOf(maps), targets, stats)).backward();
        const double rate = 0.003 * std::sqrt(effort) * std::min(step / 15.0, 1.0) * (1 - done);
        optimizer.step(rate, step);
    }
}

} // namespace headroom::quick
