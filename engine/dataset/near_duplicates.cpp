#include "engine/dataset/near_duplicates.h"

#include "engine/system/parallel.h"
#include "engine/text/text.h"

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
        std::array<double, frequencies * frequencies> amplitudes{};
        for (std::size_t y = 0; y < side; ++y) {
            for (std::size_t u = 0; u < frequencies; ++u) {
                const auto row = std::span(grey).subspan(y * side, side);
                const double along =
                    std::inner_product(row.begin(), row.end(), &waves[u * side], 0.0);
                for (std::size_t v = 0; v < frequencies; ++v)
                    amplitudes[v * frequencies + u] += along * waves[v * side + y];
            }
        }
        noteSigns(amplitudes);
    }

    /// Those of the thumbnail after each turn, a bit for each frequency.
    std::array<std::uint64_t, 8> signs() const
    {
        constexpr std::uint64_t oddColumns = 0xAAAAAAAAAAAAAAAAULL;
        constexpr std::uint64_t oddRows = 0xFF00FF00FF00FF00ULL;
        std::array<std::uint64_t, 8> all{};
        for (int number = 0; std::uint64_t& bits : all) {
            // Mirroring negates the odd frequencies along its axis.
            const Turn turn = Turn::number(number++);
            const std::uint64_t negated =
                (turn.flipsX ? (turn.transposes ? oddRows : oddColumns) : 0) ^
                (turn.flipsY ? (turn.transposes ? oddColumns : oddRows) : 0);
            const auto& [positive, negative] = m_signs.at(turn.transposes ? 1 : 0);
            bits = (positive & ~negated) | (negative & negated);
        }
        return all;
    }

private:
    void noteSigns(const std::array<double, frequencies * frequencies>& amplitudes)
    {
        for (std::size_t index = 0; index < amplitudes.size(); ++index) {
            const std::array places{index, index % frequencies * frequencies + index / frequencies};
            for (std::size_t way = 0; way < places.size(); ++way) {
                m_signs[way].first |= std::uint64_t{amplitudes[index] > 0.5} << places[way];
                m_signs[way].second |= std::uint64_t{amplitudes[index] < -0.5} << places[way];
            }
        }
    }

    /// The frequencies that are clearly positive and negative, as they are and transposed.
    std::array<std::pair<std::uint64_t, std::uint64_t>, 2> m_signs{};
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

/// A quarter of a spectrum's signs: two of its rows or, from the fifth part on, two of its columns.
std::size_t quarterOf(std::uint64_t signs, std::size_t part)
{
    if (part < 4)
        return (signs >> (16 * part)) & 0xFFFFU;
    std::uint64_t bits = (signs >> (2 * (part - 4))) & 0x0303030303030303ULL;
    bits |= bits >> 30U;
    bits |= bits >> 12U;
    return bits & 0xFFFFU;
}

/// `std::popcount` is a call into a library unless the build requires a newer processor.
int differingBits(std::uint64_t a, std::uint64_t b)
{
    std::uint64_t bits = a ^ b;
    bits -= (bits >> 1U) & 0x5555555555555555ULL;
    bits = (bits & 0x3333333333333333ULL) + ((bits >> 2U) & 0x3333333333333333ULL);
    return static_cast<int>(
        (((bits + (bits >> 4U)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL) >> 56U);
}

/// For each of the eight turns, of which the first changes nothing.
std::vector<std::array<std::uint64_t, 8>> signsOf(Images images)
{
    std::vector<std::array<std::uint64_t, 8>> all(images.size());
    forEachInParallel(images.size(), {}, {}, [&](std::size_t index) {
        if (images[index]->fingerprint)
            all[index] = Spectrum(images[index]->fingerprint->grey).signs();
    });
    return all;
}

/// Compares only those that share a quarter of their signs. Each quarter is searched by itself, on
/// all cores.
void joinTwins(Images images, Sets& sets)
{
    constexpr int mostOtherSigns = 12;
    constexpr std::size_t parts = 8;
    const auto signs = signsOf(images);
    std::vector<Sets> found(parts, Sets(images.size()));
    forEachInParallel(parts, {}, {}, [&](std::size_t part) {
        // A bucket holds the signs too, which rule out most pairs without a look at the thumbnails.
        using Bucket = std::vector<std::pair<std::size_t, std::uint64_t>>;
        std::vector<Bucket> buckets(0x10000);
        const auto bucketOf = [&](std::uint64_t own) -> Bucket& {
            return buckets[quarterOf(own, part)];
        };
        for (std::size_t index = 0; index < images.size(); ++index) {
            if (!images[index]->fingerprint)
                continue;
            for (int turn = 0; const std::uint64_t own : signs[index]) {
                for (const auto& [earlier, itsSigns] :
                     bucketOf(own) | std::views::reverse |
                         std::views::take(mostComparisonsPerBucket)) {
                    if (differingBits(own, itsSigns) <= mostOtherSigns &&
                        found[part].leaderOf(earlier) != found[part].leaderOf(index) &&
                        correlationOf(Turn::number(turn)(images[index]->fingerprint->grey),
                                      images[earlier]->fingerprint->grey) > twinCorrelation)
                        found[part].join(earlier, index);
                }
                ++turn;
            }
            bucketOf(signs[index].front()).emplace_back(index, signs[index].front());
        }
    });
    for (Sets& ofPart : found) {
        for (std::size_t index = 0; index < images.size(); ++index)
            sets.join(ofPart.leaderOf(index), index);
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
