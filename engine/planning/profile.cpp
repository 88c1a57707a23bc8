#include "engine/planning/profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace headroom {

LinearCost LinearCost::through(double pixelsA, double valueA, double pixelsB, double valueB)
{
    const double slope = std::max(0.0, (valueB - valueA) / (pixelsB - pixelsA));
    return {valueB - slope * pixelsB, slope};
}

Bytes PassProfile::peakAt(std::int64_t pixels) const
{
    double peak = 0;
    for (const LinearCost& moment : moments)
        peak = std::max(peak, moment.at(pixels));
    return std::llround(peak);
}

Bytes LossProfile::at(std::int64_t pixels, int microBatch, int headBatch) const
{
    const double waiting = std::max(perFurtherImage.at(pixels), 0.0);
    return std::llround(ofOneImage.at(pixels) + (microBatch - headBatch) * waiting +
                        (headBatch - 1) * std::max(perImageInGroup.at(pixels), waiting));
}

std::vector<LinearCost> upperEnvelope(std::vector<LinearCost> lines)
{
    std::ranges::sort(lines, std::greater(),
                      [](const LinearCost& line) { return std::pair(line.fixed, line.perPixel); });
    const auto crossing = [](const LinearCost& flatter, const LinearCost& steeper) {
        return (flatter.fixed - steeper.fixed) / (steeper.perPixel - flatter.perPixel);
    };
    std::vector<LinearCost> envelope;
    for (const LinearCost& line : lines) {
        if (!envelope.empty() && line.perPixel <= envelope.back().perPixel)
            continue;
        while (envelope.size() > 1 &&
               crossing(envelope.back(), line) <= crossing(envelope.end()[-2], envelope.back()))
            envelope.pop_back();
        envelope.push_back(line);
    }
    return envelope;
}

int ProbeConfig::threadsPerReplica() const
{
    return std::max(1, threads / static_cast<int>(devices.size()));
}

Profile estimatedForCard(Profile cpu)
{
    cpu.config.devices = {DeviceId::cuda(0)};
    cpu.onCard = true;
    cpu.context = typicalContext;
    cpu.loss.perImageInGroup = cpu.loss.ofOneImage;
    cpu.secondsPerGroup = std::exchange(cpu.secondsPerImage, 0);
    return cpu;
}

} // namespace headroom
