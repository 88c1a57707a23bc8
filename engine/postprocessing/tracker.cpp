#include "engine/postprocessing/tracker.h"

#include "engine/geometry/linear_assignment.h"

namespace headroom {
namespace {

constexpr int hitsToCount = 3;
/// Of a track that does not count yet, so all its hits lie within the frames that are held back.
constexpr int mostEarlyMisses = 1;
constexpr std::size_t heldFrames = 4;

} // namespace

double Tracker::Track::costOf(const Detection& detection) const
{
    const Box& seen = detection.shape.box;
    const auto along = [](double offset, double own, double other) {
        return 2 * offset / (own + other);
    };
    const double distance =
        std::hypot(along(seen.centre().x - box.centre().x, box.width, seen.width),
                   along(seen.centre().y - box.centre().y, box.height, seen.height));
    return distance + 0.25 * std::abs(std::log(seen.area() / box.area())) +
           (detection.label == label ? 0 : 0.3);
}

void Tracker::Track::follow(const Detection& detection)
{
    const Box& seen = detection.shape.box;
    // The gains of a least-squares line through all hits, which settle at those of the last dozen.
    const double count = std::min(++hits, 12);
    const double placeGain =
        std::max(2 * (2 * count - 1) / (count * (count + 1)), framesLost > 2 ? 0.8 : 0.0);
    const double speedGain = 6 / (count * (count + 1)) / std::max(framesLost, 1);
    const Point error{seen.centre().x - box.centre().x, seen.centre().y - box.centre().y};
    const Point centre{box.centre().x + placeGain * error.x, box.centre().y + placeGain * error.y};
    velocity = {velocity.x + speedGain * error.x, velocity.y + speedGain * error.y};
    const double width = std::lerp(box.width, seen.width, placeGain);
    const double height = std::lerp(box.height, seen.height, placeGain);
    box = {centre.x - width / 2, centre.y - height / 2, width, height};
    label = detection.label;
    framesLost = 0;
}

Tracker::Tracker(double threshold, double framesPerSecond, std::int64_t firstId)
    : m_threshold(threshold),
      m_patience(static_cast<int>(std::clamp(framesPerSecond, 10.0, 120.0))),
      m_nextId(firstId)
{
}

std::map<std::size_t, std::size_t> Tracker::match(const std::vector<Detection>& detections,
                                                  bool areWeak)
{
    std::map<std::size_t, std::size_t> matches;
    // The tracks that count choose first, so that a double detection cannot take an object's place.
    for (const bool counts : {true, false}) {
        std::vector<std::size_t> tracks;
        std::vector<std::size_t> places;
        for (std::size_t track = 0; track < m_tracks.size(); ++track) {
            if (m_tracks[track].framesLost > 0 && (*m_tracks[track].id != 0) == counts &&
                (counts || !areWeak))
                tracks.push_back(track);
        }
        for (std::size_t place = 0; place < detections.size(); ++place) {
            if (const double score = detections[place].score;
                !matches.contains(place) &&
                (areWeak ? score >= leastScore && score < m_threshold : score >= m_threshold))
                places.push_back(place);
        }
        if (tracks.empty() || places.empty())
            continue;
        constexpr float unmatched = 3;
        std::vector<float> costs;
        for (const std::size_t track : tracks) {
            const Track& own = m_tracks[track];
            const double reach = areWeak         ? 0.6
                                 : own.hits == 1 ? 2
                                                 : std::min(1.2 + 0.04 * own.framesLost, 2.0);
            for (const std::size_t place : places) {
                const double cost = own.costOf(detections[place]);
                costs.push_back(cost < reach
                                    ? static_cast<float>(cost + 0.3 * own.framesLost / m_patience)
                                    : unmatched);
            }
        }
        for (const auto& [row, column] : linearSumAssignment(costs, places.size())) {
            if (costs[row * places.size() + column] < unmatched) {
                m_tracks[tracks[row]].follow(detections[places[column]]);
                matches[places[column]] = tracks[row];
            }
        }
    }
    return matches;
}

std::optional<TrackedFrame> Tracker::add(const std::vector<Detection>& detections)
{
    for (Track& track : m_tracks) {
        track.box.x += track.velocity.x;
        track.box.y += track.velocity.y;
        ++track.framesLost;
    }
    std::map<std::size_t, std::size_t> matches = match(detections, /*areWeak=*/false);
    match(detections, /*areWeak=*/true);

    HeldFrame& frame = m_held.emplace_back();
    for (std::size_t place = 0; place < detections.size(); ++place) {
        const Detection& detection = detections[place];
        const auto isRepeatedBy = [&detection](const Track& track) {
            return track.framesLost == 0 &&
                   intersectionOverUnion(track.box, detection.shape.box) > 0.5;
        };
        if (!matches.contains(place)) {
            if (detection.score < m_threshold || std::ranges::any_of(m_tracks, isRepeatedBy))
                continue;
            matches[place] = m_tracks.size();
            m_tracks.push_back({.box = detection.shape.box, .label = detection.label, .hits = 1});
        }
        const Track& track = m_tracks[matches[place]];
        if (*track.id == 0 && track.hits >= hitsToCount)
            *track.id = m_nextId++;
        frame.emplace_back(detection, track.id);
    }
    std::erase_if(m_tracks, [this](const Track& track) {
        return track.framesLost > (*track.id != 0 ? m_patience : mostEarlyMisses);
    });
    return m_held.size() > heldFrames ? std::optional(release()) : std::nullopt;
}

TrackedFrame Tracker::release()
{
    TrackedFrame frame;
    for (const auto& [detection, id] : m_held.front()) {
        if (*id != 0) {
            frame.detections.push_back(detection);
            frame.trackIds.push_back(*id);
        }
    }
    m_held.pop_front();
    return frame;
}

std::vector<TrackedFrame> Tracker::finish()
{
    std::vector<TrackedFrame> frames;
    while (!m_held.empty())
        frames.push_back(release());
    return frames;
}

} // namespace headroom
