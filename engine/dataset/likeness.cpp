#include "engine/dataset/likeness.h"

#include "engine/core/text.h"

#include <bit>
#include <map>
#include <numbers>
#include <numeric>
#include <ranges>
#include <unordered_map>

namespace headroom {
namespace {

using Images = std::span<const Image* const>;
using Thumbnail = Fingerprint::Thumbnail;

constexpr std::size_t side = Fingerprint::side;
constexpr std::size_t frequencies = 8;

constexpr std::size_t mostComparisonsPerBucket = 32;
constexpr double twinCorrelation = 0.99;
constexpr double neighbourCorrelation = 0.9;
/// Where the name speaks of a video, which may pan a good way between two frames.
constexpr double frameCorrelation = 0.6;

/// Disjoint sets, each led by its lowest index.
class Sets {
public:
    explicit Sets(std::size_t count) : m_leaders(count), m_sizes(count, 1)
    {
        std::iota(m_leaders.begin(), m_leaders.end(), 0);
    }

    std::size_t leaderOf(std::size_t index)
    {
        while (m_leaders[index] != index)
            index = m_leaders[index] = m_leaders[m_leaders[index]];
        return index;
    }

    std::size_t sizeOf(std::size_t index) { return m_sizes[leaderOf(index)]; }

    void join(std::size_t a, std::size_t b)
    {
        if (const auto [first, last] = std::minmax({leaderOf(a), leaderOf(b)}); first != last) {
            m_leaders[last] = first;
            m_sizes[first] += m_sizes[last];
        }
    }

private:
    std::vector<std::size_t> m_leaders;
    std::vector<std::size_t> m_sizes;
};

/// One of the eight ways to turn and mirror a square.
struct Turn {
    bool flipsX = false;
    bool flipsY = false;
    bool transposes = false;

    static Turn number(int bits) { return {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0}; }

    Thumbnail operator()(const Thumbnail& grey) const
    {
        Thumbnail turned{};
        for (std::size_t y = 0; y < side; ++y) {
            for (std::size_t x = 0; x < side; ++x)
                turned[transposes ? x * side + y : y * side + x] =
                    grey[(flipsY ? side - 1 - y : y) * side + (flipsX ? side - 1 - x : x)];
        }
        return turned;
    }
};

/// A thumbnail's lowest frequencies, by the cosine transform.
class Spectrum {
public:
    explicit Spectrum(const Thumbnail& grey)
    {
        static const auto waves = [] {
            std::array<double, frequencies * side> all{};
            for (std::size_t frequency = 0; frequency < frequencies; ++frequency) {
                for (std::size_t at = 0; at < side; ++at)
                    all[frequency * side + at] =
                        std::sqrt((frequency == 0 ? 1.0 : 2.0) / side) *
                        std::cos(std::numbers::pi * frequency * (at + 0.5) / side);
            }
            return all;
        }();
        for (std::size_t y = 0; y < side; ++y) {
            for (std::size_t u = 0; u < frequencies; ++u) {
                const auto row = std::span(grey).subspan(y * side, side);
                const double along =
                    std::inner_product(row.begin(), row.end(), &waves[u * side], 0.0);
                for (std::size_t v = 0; v < frequencies; ++v)
                    m_amplitudes[v * frequencies + u] += along * waves[v * side + y];
            }
        }
    }

    /// Those of the thumbnail after `turn`, a bit for each frequency.
    std::uint64_t signs(Turn turn) const
    {
        std::uint64_t bits = 0;
        for (std::size_t v = 0; v < frequencies; ++v) {
            for (std::size_t u = 0; u < frequencies; ++u) {
                const bool negated = (turn.flipsX && u % 2 == 1) != (turn.flipsY && v % 2 == 1);
                if (m_amplitudes[v * frequencies + u] * (negated ? -1 : 1) > 0.5)
                    bits |= 1ULL << (turn.transposes ? u * frequencies + v : v * frequencies + u);
            }
        }
        return bits;
    }

private:
    std::array<double, frequencies * frequencies> m_amplitudes{};
};

/// Brightness and contrast do not matter to it.
double correlationOf(const Thumbnail& a, const Thumbnail& b)
{
    const auto covariance = [](const Thumbnail& one, const Thumbnail& other) {
        return std::inner_product(one.begin(), one.end(), other.begin(), 0) -
               std::accumulate(one.begin(), one.end(), 0.0) *
                   std::accumulate(other.begin(), other.end(), 0) / (side * side);
    };
    return a == b
               ? 1
               : covariance(a, b) / std::sqrt(std::max(covariance(a, a) * covariance(b, b), 1.0));
}

/// Compares only those that share a quarter of their signs.
void joinTwins(Images images, Sets& sets)
{
    constexpr int mostOtherSigns = 12;
    // Rows of the spectrum, and then its columns.
    constexpr std::array quarters{
        0xFFFF000000000000ULL, 0x0000FFFF00000000ULL, 0x00000000FFFF0000ULL, 0x000000000000FFFFULL,
        0xC0C0C0C0C0C0C0C0ULL, 0x3030303030303030ULL, 0x0C0C0C0C0C0C0C0CULL, 0x0303030303030303ULL};
    // A bucket holds the signs too, which rule out most pairs without a look at the thumbnails.
    using Bucket = std::vector<std::pair<std::size_t, std::uint64_t>>;
    std::array<std::unordered_map<std::uint64_t, Bucket>, quarters.size()> buckets;

    const auto compare = [&](std::size_t index, Turn turn, std::uint64_t signs,
                             const Bucket& with) {
        for (const auto& [earlier, itsSigns] :
             with | std::views::reverse | std::views::take(mostComparisonsPerBucket)) {
            if (std::popcount(signs ^ itsSigns) <= mostOtherSigns &&
                sets.leaderOf(earlier) != sets.leaderOf(index) &&
                correlationOf(turn(images[index]->fingerprint->grey),
                              images[earlier]->fingerprint->grey) > twinCorrelation)
                sets.join(earlier, index);
        }
    };
    for (std::size_t index = 0; index < images.size(); ++index) {
        if (!images[index]->fingerprint)
            continue;
        const Spectrum spectrum(images[index]->fingerprint->grey);
        // The thumbnail as it is comes last, and is the one that is filed.
        for (int turn = 7; turn >= 0; --turn) {
            const std::uint64_t signs = spectrum.signs(Turn::number(turn));
            for (std::size_t part = 0; part < quarters.size(); ++part) {
                Bucket& bucket = buckets[part][signs & quarters[part]];
                compare(index, Turn::number(turn), signs, bucket);
                if (turn == 0)
                    bucket.emplace_back(index, signs);
            }
        }
    }
}

/// Roboflow calls each copy of `a.jpg` `a_jpg.rf.HASH.jpg`.
constexpr std::string_view copyMark = ".rf.";

void joinCopies(Images images, Sets& sets)
{
    std::unordered_map<std::string, std::size_t> firsts;
    for (std::size_t index = 0; index < images.size(); ++index) {
        const std::string name = toUtf8(images[index]->file.filename());
        if (const std::size_t mark = name.find(copyMark); mark != std::string::npos)
            sets.join(firsts.emplace(name.substr(0, mark), index).first->second, index);
    }
}

struct Link {
    double correlation = 0;
    std::size_t first = 0;
    std::size_t second = 0;
};

/// By their paths without the last number in the name, and within each by that number.
std::map<std::string, std::multimap<double, std::size_t>> sequencesAmong(Images images)
{
    constexpr std::string_view digits = "0123456789";
    std::map<std::string, std::multimap<double, std::size_t>> sequences;
    for (std::size_t index = 0; index < images.size(); ++index) {
        std::string name = toUtf8(images[index]->file.stem());
        name.resize(std::min(name.find(copyMark), name.size()));
        const std::size_t last = name.find_last_of(digits);
        if (last == std::string::npos || !images[index]->fingerprint)
            continue;
        const std::size_t first = name.find_last_not_of(digits, last) + 1;
        const double number = numberOrNan(name.substr(first, last + 1 - first));
        name.replace(first, last + 1 - first, "#");
        sequences[toUtf8(images[index]->file.parent_path()) + '/' + name].emplace(number, index);
    }
    return sequences;
}

/// The closest come first.
std::vector<Link> neighboursAmong(Images images)
{
    std::vector<Link> links;
    for (const auto& [path, sequence] : sequencesAmong(images)) {
        const std::string name = folded(path.substr(path.rfind('/')));
        const bool isVideo = std::ranges::any_of(std::array{"frame", "mp4", "_mov", "_avi"},
                                                 std::bind_front(contains, name));
        for (auto one = sequence.begin(), next = std::next(one); next != sequence.end();
             one = next++) {
            const Image& a = *images[one->second];
            const Image& b = *images[next->second];
            if (const double correlation = correlationOf(a.fingerprint->grey, b.fingerprint->grey);
                a.size == b.size &&
                correlation > (isVideo ? frameCorrelation : neighbourCorrelation))
                links.push_back({correlation, one->second, next->second});
        }
    }
    std::ranges::stable_sort(links, std::greater(), &Link::correlation);
    return links;
}

void joinFrames(Images images, Sets& sets)
{
    const std::vector<Link> links = neighboursAmong(images);
    const auto share = [&images](std::size_t count) {
        return static_cast<double>(count) / static_cast<double>(images.size());
    };
    Sets whole = sets;
    for (const Link& link : links)
        whole.join(link.first, link.second);
    std::size_t forVal = 0;
    for (std::size_t index = 0; index < images.size(); ++index)
        forVal += share(whole.sizeOf(index)) <= largestValGroup ? 1 : 0;

    const double largest = share(forVal) >= 0.1 ? 2 : 0.2;
    for (const auto& [correlation, first, second] : links) {
        if (share(sets.sizeOf(first) + sets.sizeOf(second)) <= largest)
            sets.join(first, second);
    }
}

} // namespace

std::vector<std::size_t> leadersAmong(Images images, Likeness likeness)
{
    Sets sets(images.size());
    joinTwins(images, sets);
    if (likeness >= Likeness::Copies)
        joinCopies(images, sets);
    if (likeness >= Likeness::Frames)
        joinFrames(images, sets);
    std::vector<std::size_t> leaders(images.size());
    for (std::size_t index = 0; index < images.size(); ++index)
        leaders[index] = sets.leaderOf(index);
    return leaders;
}

std::vector<ImageId> groupsOf(Images images)
{
    std::vector<ImageId> groups(images.size());
    for (std::size_t index = 0; const std::size_t leader : leadersAmong(images, Likeness::Frames)) {
        if (leader != index)
            groups[index] = groups[leader] = images[leader]->id;
        ++index;
    }
    return groups;
}

} // namespace headroom
