#include "engine/onnx/size_rule.h"

#include <algorithm>

namespace headroom::onnx {
namespace {

using Guess = SizeRule (*)(const Series& wanted, const Series& given);

SizeRule same(const Series& /*wanted*/, const Series& /*given*/)
{
    return {};
}

SizeRule capped(const Series& wanted, const Series& /*given*/)
{
    return {.cap = std::ranges::max(wanted)};
}

SizeRule linear(const Series& wanted, const Series& given)
{
    const auto at = [&given](const Series& series, auto place) {
        return series[static_cast<std::size_t>(place - given.begin())];
    };
    const auto [least, most] = std::ranges::minmax_element(given);
    const std::int64_t factor =
        (at(wanted, most) - at(wanted, least)) / std::max<std::int64_t>(*most - *least, 1);
    return {.factor = factor, .offset = at(wanted, least) - factor * *least};
}

std::optional<SizeRule> firstFit(const Series& wanted, std::span<const Series> candidates,
                                 Guess guess)
{
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        SizeRule rule = guess(wanted, candidates[index]);
        rule.dimension = index;
        const auto follow = [&rule](std::int64_t size) {
            return std::min(rule.factor * size + rule.offset, rule.cap.value_or(INT64_MAX));
        };
        if (std::ranges::equal(candidates[index], wanted, {}, follow))
            return rule;
    }
    return std::nullopt;
}

} // namespace

bool isSteady(const Series& series)
{
    return std::ranges::count(series, series.front()) == std::ssize(series);
}

std::optional<SizeRule> ruleFor(const Series& wanted, std::span<const Series> candidates,
                                std::size_t ownCount)
{
    const std::span own = candidates.first(ownCount);
    for (const auto& [among, guess] : {std::pair<std::span<const Series>, Guess>{own, same},
                                       {own, capped},
                                       {candidates, same},
                                       {candidates, linear}}) {
        if (const std::optional<SizeRule> rule = firstFit(wanted, among, guess))
            return rule;
    }
    return std::nullopt;
}

} // namespace headroom::onnx
