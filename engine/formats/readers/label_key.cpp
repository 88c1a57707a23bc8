#include "engine/formats/readers/label_key.h"

#include "engine/core/error.h"
#include "engine/dataset/label_painter.h"
#include "engine/formats/mask_values.h"
#include "engine/geometry/label_map.h"
#include "engine/text/text.h"

#include <charconv>
#include <ranges>

namespace headroom {
namespace {

constexpr std::size_t mostLabelMapClasses = 2000;
/// How far a lossy save moves a channel of a flat region.
constexpr int lossyDrift = 12;
constexpr int greyToColour = 0x010101;

int channelDistance(int one, int other)
{
    int most = 0;
    for (const int unit : {1, 0x100, 0x10000})
        most = std::max(most, std::abs(one / unit % 0x100 - other / unit % 0x100));
    return most;
}

int typedValue(const std::string& typed, bool ofColours)
{
    const bool isHex = typed.starts_with('#');
    const std::vector<std::string> parts = split(typed, "#, ");
    bool isSound = parts.size() == 1 || (parts.size() == 3 && !isHex);
    int value = 0;
    for (const std::string& part : parts) {
        int number = -1;
        const char* end = part.data() + part.size();
        isSound = isSound &&
                  std::from_chars(part.data(), end, number, isHex ? 16 : 10).ptr == end &&
                  number >= 0 && number <= (parts.size() > 1 ? 0xFF : 0xFFFFFF);
        value = isSound ? value * 0x100 + number : 0;
    }
    const bool isColour = isHex || parts.size() > 1;
    if (!isSound || (ofColours && !isColour && value > 0xFF))
        throw badInput(std::format("the value to ignore cannot be '{}'", typed), {},
                       "give a number such as 255, or a colour such as 224,224,192 (--ignore)");
    if (isColour == ofColours)
        return value;
    if (isColour && value % greyToColour != 0)
        throw badInput("these label maps hold numbers rather than colours", {},
                       "give the number to ignore (--ignore)");
    return isColour ? value / greyToColour : value * greyToColour;
}

bool isBackground(const Legend::Entry& entry)
{
    return caseFolded(entry.name) == backgroundName;
}

/// How far a value may be from its class's. Indices lie too close together for any.
int driftOf(const ValueCensus& census)
{
    std::int64_t all = 0;
    for (const auto& [value, count] : census.counts)
        all += count.inner;
    const auto indices = std::ranges::count_if(census.counts, [all](const auto& one) {
        return one.first <= lossyDrift && 50 * one.second.inner > all;
    });
    return census.isLossy && (census.isOfColours || indices < 2) ? lossyDrift : 0;
}

class KeyMaker {
public:
    KeyMaker(const ValueCensus& census, const Legend& legend)
        : m_census(census), m_legend(legend), m_drift(driftOf(census))
    {
    }

    LabelKey make(const std::string& ignored) &&
    {
        if (!ignored.empty())
            m_key.labels[typedValue(ignored, m_census.isOfColours)] = LabelMap::ignored;
        std::vector<int> solid = solidValues();
        addThinValues(solid);
        ignoreUsualVoid(solid);
        followLegend(solid);
        addUnlisted(solid);
        settleStrays();
        return std::move(m_key);
    }

private:
    std::string spelled(int value) const
    {
        return m_census.isOfColours ? std::format("#{:06X}", value) : std::to_string(value);
    }

    std::optional<int> valueOf(const Legend::Entry& entry) const
    {
        if (m_census.isOfColours)
            return entry.colour;
        // Colours that are all grey were saved in a grey picture.
        const bool areGreys = std::ranges::all_of(m_legend.entries, [](const Legend::Entry& one) {
            return one.colour && *one.colour % greyToColour == 0;
        });
        return areGreys ? entry.colour.value_or(0) / greyToColour : entry.index;
    }

    /// Those that cover regions, in order. The others are left by resizing, soft edges or a lossy
    /// save.
    std::vector<int> solidValues() const
    {
        std::vector<std::pair<int, ValueCensus::Count>> ranked(m_census.counts.begin(),
                                                               m_census.counts.end());
        std::ranges::stable_sort(ranked, std::greater(),
                                 [](const auto& one) { return one.second.inner; });
        std::vector<int> solid;
        for (const auto& [value, count] : ranked) {
            const auto isNear = [this, own = value](int other) {
                return channelDistance(own, other) <= m_drift;
            };
            if (count.inner > 0 && 50 * count.inner >= count.pixels &&
                !m_key.labels.contains(value) && std::ranges::none_of(solid, isNear))
                solid.push_back(value);
        }
        std::ranges::sort(solid);
        return solid;
    }

    /// A class of thin lines has nothing inside. It differs from a stray in that few other values
    /// are thin, and that it is the next index, or common, or all that there is besides the
    /// background.
    void addThinValues(std::vector<int>& solid) const
    {
        constexpr std::size_t mostThin = 3;
        constexpr std::int64_t leastPixels = 32;
        if (m_census.isLossy ||
            m_census.counts.size() > solid.size() + m_key.labels.size() + mostThin)
            return;
        std::int64_t all = 0;
        for (const auto& [value, count] : m_census.counts)
            all += count.pixels;
        for (const auto& [value, count] : m_census.counts) {
            const bool fits = std::ranges::binary_search(solid, value - 1) ||
                              1000 * count.pixels >= all || m_census.counts.size() == 2;
            if (fits && count.pixels >= leastPixels && !m_key.labels.contains(value) &&
                !std::ranges::binary_search(solid, value))
                solid.insert(std::ranges::lower_bound(solid, value), value);
        }
    }

    /// White is void among indices, but a class among greys that are spread out or beside black
    /// alone.
    void ignoreUsualVoid(std::vector<int>& solid)
    {
        constexpr int leastSpreadGrey = 64;
        const int ofNumbers = m_census.counts.contains(0xFFFF) ? 0xFFFF : 0xFF;
        const int usual = m_census.isOfColours ? vocVoidColour : ofNumbers;
        const auto found = std::ranges::find_if(
            solid, [&](int value) { return channelDistance(value, usual) <= m_drift; });
        if (found == solid.end() ||
            std::ranges::any_of(m_legend.entries, [&](const Legend::Entry& entry) {
                return valueOf(entry) == usual;
            }))
            return;
        const int below = found == solid.begin() ? 0 : *std::prev(found);
        const bool areIndices = (below > 0 && below < leastSpreadGrey) ||
                                std::ranges::adjacent_find(solid, [](int one, int next) {
                                    return next == one + 1;
                                }) != solid.end();
        const bool hasOwnIndices =
            m_legend.isOwn || (m_legend.statesIndices && !m_legend.entries.empty() &&
                               !isBackground(m_legend.entries.front()));
        if (!m_census.isOfColours && !areIndices && !hasOwnIndices)
            return;
        m_key.labels[*found] = LabelMap::ignored;
        if (!m_legend.isOwn && !m_legend.ignoresTheRest)
            m_key.remarks.push_back(
                std::format("the {} pixels of the value {} are ignored, as that usually means "
                            "void; if it is a class, name it in a list of classes",
                            m_census.counts.at(*found).pixels, spelled(*found)));
        solid.erase(found);
    }

    /// For a list whose indices may not be the values.
    std::vector<Legend::Entry> entriesFor(const std::vector<int>& solid) const
    {
        std::vector<Legend::Entry> entries = m_legend.entries;
        if (entries.size() == 1 && solid.size() == 2 && solid[0] == 0 && !isBackground(entries[0]))
            return {{backgroundName, 0}, {entries[0].name, solid[1]}};

        // Such as 0, 128 and 255 for three names.
        const auto steps = std::ssize(solid) - 1;
        const auto isEvenGrey = [&](int value) {
            return std::abs(value -
                            0xFF * (std::ranges::find(solid, value) - solid.begin()) / steps) <= 2;
        };
        if (steps > 0 && entries.size() == solid.size() && std::ranges::all_of(solid, isEvenGrey)) {
            std::ranges::stable_partition(entries, isBackground);
            for (std::size_t rank = 0; rank < solid.size(); ++rank)
                entries[rank].index = solid[rank];
        } else if (!solid.empty() && solid.back() == std::ssize(entries) &&
                   !isBackground(entries[0])) {
            throw badInput(std::format("this lists {}, but the label maps hold values up to {}",
                                       counted(entries.size(), "class", "classes"), solid.back()),
                           m_legend.file,
                           "add 'background' as its first line if the classes count from 1, or "
                           "'void' as its last if the highest value is to be ignored");
        }
        return entries;
    }

    void followLegend(const std::vector<int>& solid)
    {
        const bool endsInWhite = !solid.empty() && solid.back() == 0xFF && !m_legend.hasColours();
        const bool mayShift = (m_legend.isPlainList() || endsInWhite) &&
                              !m_legend.entries.empty() && !m_legend.file.empty() &&
                              !m_census.isOfColours;
        for (const Legend::Entry& entry : mayShift ? entriesFor(solid) : m_legend.entries) {
            const std::optional<int> value = valueOf(entry);
            if (value && entry.isIgnored)
                m_key.labels.emplace(*value, LabelMap::ignored);
            else if (value && !m_key.labels.contains(*value))
                addClass(*value, entry.name);
        }
    }

    void addClass(int value, const std::string& name)
    {
        // A list may give one name to several values.
        const auto known = std::ranges::find(m_key.names, name);
        m_key.labels[value] = static_cast<int>(known - m_key.names.begin());
        if (known == m_key.names.end())
            m_key.names.push_back(name);
        if (m_key.names.size() > mostLabelMapClasses)
            throw badInput(std::format(
                "these pictures have over {} different values, so they are no label maps",
                mostLabelMapClasses));
    }

    std::optional<int> nearestKnown(int value) const
    {
        const auto distance = [value](int other) { return channelDistance(value, other); };
        const auto keys = m_key.labels | std::views::keys;
        const auto nearest = std::ranges::min_element(keys, {}, distance);
        return (m_drift > 0 || m_census.isOfColours) && nearest != keys.end() &&
                       distance(*nearest) <= lossyDrift
                   ? std::optional(*nearest)
                   : std::nullopt;
    }

    void addUnlisted(const std::vector<int>& solid)
    {
        std::vector<std::string> added;
        for (const int value : solid) {
            if (m_key.labels.contains(value) || m_legend.ignoresTheRest ||
                (m_drift > 0 && nearestKnown(value)))
                continue;
            added.push_back(spelled(value));
            addClass(value, "class " + added.back());
        }
        if (!added.empty())
            m_key.remarks.push_back(
                std::format("no list of classes names the {} {}, so the classes are named after "
                            "them; you can rename them on the Dataset page (headroom class)",
                            m_census.isOfColours ? "colours" : "values", listed(added, 8)));
    }

    void settleStrays()
    {
        std::map<int, int> strays;
        std::vector<std::string> examples;
        std::int64_t ignored = 0;
        std::int64_t moved = 0;
        for (const auto& [value, count] : m_census.counts) {
            if (m_key.labels.contains(value))
                continue;
            const std::optional<int> twin = nearestKnown(value);
            strays[value] = twin ? m_key.labels.at(*twin) : LabelMap::ignored;
            (twin ? moved : ignored) += count.pixels;
            examples.push_back(spelled(value));
        }
        m_key.labels.merge(strays);
        if (!examples.empty() && !m_legend.ignoresTheRest)
            m_key.remarks.push_back(
                std::format("the label maps have stray values that are no classes, as a lossy save "
                            "or resizing leaves them ({}); of their pixels, {} are ignored and {} "
                            "went to a class of nearly the same colour; if one is a class, name it "
                            "in a list of classes",
                            listed(examples), ignored, moved));
    }

    const ValueCensus& m_census;
    const Legend& m_legend;
    int m_drift;
    LabelKey m_key;
};

} // namespace

LabelKey LabelKey::of(const ValueCensus& census, const Legend& legend, const std::string& ignored)
{
    return KeyMaker(census, legend).make(ignored);
}

} // namespace headroom
