#include "engine/dataset/near_duplicates.h"

#include "engine/text/text.h"

#include <bit>
#include <map>
#include <numbers>
#include <numeric>
#include <ranges>
#include <unordered_map>
#include <utility>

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

/// The images that have each number. There are several where they are copies.
using Sequence = std::map<double, std::vector<std::size_t>>;

/// By their paths without one number of the name, which is so many from the last.
std::map<std::string, Sequence>
sequencesAmong(Images images, const std::vector<std::size_t>& indices, int fromLast)
{
    constexpr std::string_view digits = "0123456789";
    std::map<std::string, Sequence> sequences;
    for (const std::size_t index : indices) {
        std::string name = toUtf8(images[index]->file.stem());
        name.resize(std::min(name.find(copyMark), name.size()));
        std::size_t first = name.size();
        std::size_t end = 0;
        for (int left = fromLast; left >= 0; --left) {
            end = std::string_view(name).substr(0, first).find_last_of(digits) + 1;
            first = std::string_view(name).substr(0, end).find_last_not_of(digits) + 1;
        }
        if (end == 0)
            continue;
        const double number = numberOrNan(name.substr(first, end - first));
        name.replace(first, end - first, "#");
        sequences[toUtf8(images[index]->file.parent_path()) + '/' + name][number].push_back(index);
    }
    return sequences;
}

/// Between the closest two of the copies of two frames.
Link linkBetween(Images images, const std::vector<std::size_t>& these,
                 const std::vector<std::size_t>& those)
{
    constexpr std::size_t mostCopies = 5;
    const int turns = isNamedAsCopy(images[these.front()]->file) ? 8 : 1;
    Link best;
    for (const std::size_t one : these | std::views::take(std::size_t{mostCopies})) {
        for (const std::size_t other : those | std::views::take(std::size_t{mostCopies})) {
            for (int turn = 0;
                 turn < turns && images[one]->size.pixels() == images[other]->size.pixels();
                 ++turn) {
                const double correlation =
                    correlationOf(Turn::number(turn)(images[one]->fingerprint->grey),
                                  images[other]->fingerprint->grey);
                best = correlation > best.correlation ? Link{correlation, one, other} : best;
            }
        }
    }
    return best;
}

/// The closest come first.
std::vector<Link> neighboursAmong(Images images)
{
    // A last number that has fewer values than this may be a camera's, so the one before it is
    // tried.
    constexpr std::size_t fewestFrames = 5;
    std::vector<std::size_t> open;
    std::ranges::copy_if(
        std::views::iota(std::size_t{0}, images.size()), std::back_inserter(open),
        [&images](std::size_t index) { return images[index]->fingerprint.has_value(); });
    std::vector<Link> links;
    for (int fromLast = 0; !open.empty(); ++fromLast) {
        for (const auto& [path, sequence] :
             sequencesAmong(images, std::exchange(open, {}), fromLast)) {
            const std::string name = caseFolded(path.substr(path.rfind('/')));
            const bool isVideo = std::ranges::any_of(std::array{"frame", "mp4", "_mov", "_avi"},
                                                     std::bind_front(contains, name));
            for (auto one = sequence.begin(), next = std::next(one); next != sequence.end();
                 one = next++) {
                if (const Link link = linkBetween(images, one->second, next->second);
                    link.correlation > (isVideo ? frameCorrelation : neighbourCorrelation))
                    links.push_back(link);
            }
            if (sequence.size() < fewestFrames)
                std::ranges::copy(sequence | std::views::values | std::views::join,
                                  std::back_inserter(open));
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

bool isNamedAsCopy(const Path& file)
{
    return contains(toUtf8(file.filename()), copyMark);
}

std::vector<std::size_t> clusterDuplicates(Images images, DuplicateKind likeness)
{
    Sets sets(images.size());
    joinTwins(images, sets);
    joinCopies(images, sets);
    if (likeness == DuplicateKind::Frames)
        joinFrames(images, sets);
    std::vector<std::size_t> leaders(images.size());
    for (std::size_t index = 0; index < images.size(); ++index)
        leaders[index] = sets.leaderOf(index);
    return leaders;
}

std::unordered_set<ImageId> copiesOfTrain(const Dataset& dataset)
{
    std::vector<const Image*> images = dataset.labelledImages(Split::Train);
    const std::size_t train = images.size();
    for (const Split split : {Split::Val, Split::Test})
        std::ranges::copy(dataset.labelledImages(split), std::back_inserter(images));
    if (train == 0 || images.size() == train)
        return {};
    const std::vector<std::size_t> leaders = clusterDuplicates(images, DuplicateKind::Copies);
    std::unordered_set<ImageId> copies;
    for (std::size_t index = train; index < images.size(); ++index) {
        if (leaders[index] < train)
            copies.insert(images[index]->id);
    }
    return copies;
}

std::vector<ImageId> groupsOf(Images images)
{
    std::vector<ImageId> groups(images.size());
    for (std::size_t index = 0;
         const std::size_t leader : clusterDuplicates(images, DuplicateKind::Frames)) {
        if (leader != index)
            groups[index] = groups[leader] = images[leader]->id;
        ++index;
    }
    return groups;
}

} // namespace headroom
