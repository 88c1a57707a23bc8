#include "engine/neural/layers/cpu_group_norm.h"

#include "engine/neural/layers/in_parallel.h"

#include <torch/csrc/autograd/custom_function.h>

#include <bit>
#include <cstring>

namespace headroom {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// Channels that are worked on side by side, which the compiler turns into vector instructions.
constexpr std::int64_t usualLanes = 8;
/// Pixels that are summed in single precision.
constexpr std::int64_t pixelsPerRun = 32;
/// A thread's piece of work. Its sums are added in order, whichever thread made them.
constexpr std::int64_t pixelsPerBand = 16 * pixelsPerRun;

template <std::int64_t Lanes>
struct Pack {
    std::array<float, Lanes> lanes{};

    static Pack at(const float* from)
    {
        Pack pack;
        std::memcpy(pack.lanes.data(), from, sizeof(lanes));
        return pack;
    }

    Pack with(const Pack& other, auto combine) const
    {
        Pack result;
        for (std::size_t lane = 0; lane < lanes.size(); ++lane)
            result.lanes[lane] = combine(lanes[lane], other.lanes[lane]);
        return result;
    }

    Pack operator+(const Pack& other) const { return with(other, std::plus()); }
    Pack operator*(const Pack& other) const { return with(other, std::multiplies()); }

    /// Zero where `other` is not positive. A mask, since a branch would not be vectorised.
    Pack gatedBy(const Pack& other) const
    {
        return with(other, [](float value, float gate) {
            return std::bit_cast<float>(std::bit_cast<std::int32_t>(value) &
                                        (static_cast<std::int32_t>(gate <= 0) - 1));
        });
    }
};

/// Up to `pixelsPerRun` pixels of one image, in as many channels as there are lanes.
template <std::int64_t Lanes>
struct Strip {
    std::int64_t begin = 0; ///< These three count elements of the whole tensor.
    std::int64_t end = 0;
    std::int64_t step = 0;
    std::int64_t column = 0; ///< In a table of [N, C].
    std::int64_t slot = 0;   ///< In a table of [N, bands, C].

    static Pack<Lanes> load(const float* from) { return Pack<Lanes>::at(from); }
};

std::int64_t bandsOf(const Tensor& maps)
{
    return (maps.size(2) * maps.size(3) + pixelsPerBand - 1) / pixelsPerBand;
}

template <std::int64_t Lanes>
void sweepInLanes(const Tensor& maps, const auto& visit)
{
    const std::int64_t channels = maps.size(1);
    const std::int64_t pixels = maps.size(2) * maps.size(3);
    const std::int64_t bands = bandsOf(maps);
    inParallel(maps.size(0) * bands, [&](std::int64_t band) {
        const std::int64_t image = band / bands;
        const std::int64_t from = image * pixels + band % bands * pixelsPerBand;
        const std::int64_t to = std::min(from + pixelsPerBand, (image + 1) * pixels);
        for (std::int64_t run = from; run < to; run += pixelsPerRun) {
            for (std::int64_t channel = 0; channel < channels; channel += Lanes)
                visit(Strip<Lanes>{run * channels + channel,
                                   std::min(run + pixelsPerRun, to) * channels, channels,
                                   image * channels + channel, band * channels + channel});
        }
    });
}

/// Calls `visit` with each strip of channels-last `maps`.
void sweep(const Tensor& maps, const auto& visit)
{
    if (maps.size(1) % usualLanes == 0)
        sweepInLanes<usualLanes>(maps, visit);
    else
        sweepInLanes<1>(maps, visit);
}

// Below, a formula is given a strip, and returns the function from an element's index to its pack.

/// Over each image's channels, the sums of a formula, and of the formula times `maps`.
/// -> [N, C], [N, C] in double precision
std::pair<Tensor, Tensor> sumsOver(const Tensor& maps, const auto& formula)
{
    const Tensor table =
        torch::zeros({2, maps.size(0), bandsOf(maps), maps.size(1)}, torch::kDouble);
    const float* values = maps.const_data_ptr<float>();
    double* sums = table[0].data_ptr<double>();
    double* products = table[1].data_ptr<double>();
    sweep(maps, [&]<std::int64_t Lanes>(const Strip<Lanes>& strip) {
        const auto termAt = formula(strip);
        Pack<Lanes> sum;
        Pack<Lanes> product;
        for (std::int64_t at = strip.begin; at < strip.end; at += strip.step) {
            const Pack<Lanes> term = termAt(at);
            sum = sum + term;
            product = product + term * strip.load(values + at);
        }
        for (std::size_t lane = 0; lane < sum.lanes.size(); ++lane) {
            (sums + strip.slot)[lane] += sum.lanes[lane];
            (products + strip.slot)[lane] += product.lanes[lane];
        }
    });
    // Unlike `sum`, this adds in one order whatever the shape.
    const Tensor totals = table.cumsum(2).select(2, -1);
    return {totals[0], totals[1]};
}

/// A tensor like `maps`, filled by a formula.
Tensor mapOver(const Tensor& maps, const auto& formula)
{
    Tensor result = torch::empty(maps.sizes(), maps.options(), torch::MemoryFormat::ChannelsLast);
    sweep(maps, [&formula, first = result.data_ptr<float>()](const auto strip) {
        const auto packAt = formula(strip);
        float* out = first;
        for (std::int64_t at = strip.begin; at < strip.end; at += strip.step) {
            const auto pack = packAt(at);
            std::memcpy(out + at, pack.lanes.data(), sizeof(pack));
        }
    });
    return result;
}

/// The formula of a tensor's own elements.
auto elementsOf(const Tensor& maps)
{
    return [values = maps.const_data_ptr<float>()]<std::int64_t Lanes>(const Strip<Lanes>&) {
        return [values](std::int64_t at) { return Pack<Lanes>::at(values + at); };
    };
}

/// formula * scale + shift, where those two are [N, C].
auto affine(const auto& formula, const Tensor& scale, const Tensor& shift)
{
    const Tensor table = torch::stack({scale, shift}).to(torch::kFloat);
    return [formula, table, scales = table.const_data_ptr<float>(),
            count = scale.numel()](const auto& strip) {
        return [packAt = formula(strip), times = strip.load(scales + strip.column),
                plus = strip.load(scales + count + strip.column)](std::int64_t at) {
            return packAt(at) * times + plus;
        };
    };
}

auto sumOf(const auto& first, const auto& second)
{
    return [first, second](const auto& strip) {
        return [a = first(strip), b = second(strip)](std::int64_t at) { return a(at) + b(at); };
    };
}

/// The first formula where the second is positive.
auto gated(const auto& formula, const auto& gate)
{
    return [formula, gate](const auto& strip) {
        return
            [a = formula(strip), b = gate(strip)](std::int64_t at) { return a(at).gatedBy(b(at)); };
    };
}

/// Each channel gets the mean of its group. [N, C] -> [N, C]
Tensor meanOfGroup(const Tensor& sums, std::int64_t groups, const Tensor& maps)
{
    const Tensor grouped = sums.unflatten(1, {groups, -1});
    return (grouped.sum(2, true) / (maps[0].numel() / groups)).expand_as(grouped).flatten(1);
}

/// `given` is the formula of the gradient before any ReLU.
variable_list gradientsFrom(const auto& given, const variable_list& saved, std::int64_t groups)
{
    const auto [input, weight, mean, inverseDeviation, scale] =
        std::tie(saved[0], saved[1], saved[2], saved[3], saved[4]);
    const auto [ofBias, products] = sumsOver(input, given);
    const Tensor ofWeight = (products - mean * ofBias) * inverseDeviation;
    const Tensor slope = -meanOfGroup(ofWeight * weight, groups, input) * inverseDeviation.square();
    const Tensor level = -meanOfGroup(ofBias * weight, groups, input) * inverseDeviation;
    const Tensor ofInput = mapOver(
        input, sumOf(affine(given, scale, level), affine(elementsOf(input), slope, -slope * mean)));
    return {ofInput, ofWeight.sum(0).to(torch::kFloat), ofBias.sum(0).to(torch::kFloat), {}, {},
            {}};
}

struct GroupNorm : torch::autograd::Function<GroupNorm> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                          const Tensor& bias, std::int64_t groups, double epsilon, bool relu)
    {
        const auto [sums, squares] = sumsOver(input, elementsOf(input));
        const Tensor mean = meanOfGroup(sums, groups, input);
        const Tensor variance = (meanOfGroup(squares, groups, input) - mean.square()).clamp_min_(0);
        const Tensor inverseDeviation = (variance + epsilon).rsqrt_();
        const Tensor scale = inverseDeviation * weight;
        const Tensor shift = bias - mean * scale;
        context->save_for_backward({input, weight, mean, inverseDeviation, scale, shift});
        context->saved_data = {{"groups", groups}, {"relu", relu}};

        const auto normalised = affine(elementsOf(input), scale, shift);
        return relu ? mapOver(input, gated(normalised, normalised)) : mapOver(input, normalised);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradients)
    {
        const variable_list saved = context->get_saved_variables();
        const std::int64_t groups = context->saved_data["groups"].toInt();
        const Tensor given = gradients[0].contiguous(torch::MemoryFormat::ChannelsLast);
        if (!context->saved_data["relu"].toBool())
            return gradientsFrom(elementsOf(given), saved, groups);
        // Working the output out again is quicker than reading it.
        const auto normalised = affine(elementsOf(saved[0]), saved[4], saved[5]);
        return gradientsFrom(gated(elementsOf(given), normalised), saved, groups);
    }
};

} // namespace

Tensor cpuGroupNorm(const Tensor& input, std::int64_t groups, const Tensor& weight,
                    const Tensor& bias, double epsilon, bool relu)
{
    return GroupNorm::apply(input.contiguous(torch::MemoryFormat::ChannelsLast), weight, bias,
                            groups, epsilon, relu);
}

} // namespace headroom
