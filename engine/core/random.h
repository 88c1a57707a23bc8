#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace headroom {

/// Random numbers that depend on a key alone, such as {seed, epoch, sample}.
///
/// There is no shared stream, so neither threads nor a resume can change a draw. The generator
/// (SplitMix64) and the distributions are spelled out because those of <random> differ between
/// standard libraries.
class Random {
public:
    explicit Random(std::initializer_list<std::int64_t> key);

    /// In [low, high).
    double uniform(double low = 0, double high = 1);
    /// In [0, count).
    std::size_t index(std::size_t count);
    /// For keying another generator.
    std::int64_t key() { return static_cast<std::int64_t>(next()); }
    bool chance(double probability) { return uniform() < probability; }
    /// The numbers below `count`, shuffled.
    std::vector<std::size_t> permutation(std::size_t count);

private:
    std::uint64_t next();

    std::uint64_t m_state = 0;
};

} // namespace headroom
