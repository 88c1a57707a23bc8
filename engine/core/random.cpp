#include "engine/core/random.h"

#include <numeric>
#include <utility>

namespace headroom {

Random::Random(std::initializer_list<std::int64_t> key)
{
    for (const std::int64_t part : key)
        m_state = next() ^ static_cast<std::uint64_t>(part);
}

double Random::uniform(double low, double high)
{
    return low + (high - low) * static_cast<double>(next() >> 11U) * 0x1p-53;
}

std::size_t Random::index(std::size_t count)
{
    return next() % count;
}

std::vector<std::size_t> Random::permutation(std::size_t count)
{
    std::vector<std::size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t left = count; left > 1; --left)
        std::swap(order[left - 1], order[index(left)]);
    return order;
}

std::uint64_t Random::next()
{
    m_state += 0x9E3779B97F4A7C15U;
    std::uint64_t mixed = (m_state ^ (m_state >> 30U)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31U);
}

} // namespace headroom
