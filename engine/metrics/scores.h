#pragma once

#include <string>
#include <vector>

namespace headroom {

/// COCO's value for a metric that has no objects to be measured on.
inline constexpr double notMeasured = -1;

struct Metric {
    std::string name; ///< As JSON spells it, such as "ap50".
    double value = notMeasured;

    /// As people read it, such as "AP50".
    std::string title() const;
};

/// Named values, of which higher is better. The first is the primary one, which picks a run's best
/// checkpoint.
class Metrics : public std::vector<Metric> {
public:
    using vector::vector;

    double primary() const { return empty() ? notMeasured : front().value; }
    /// `notMeasured` if there is none of that name.
    double valueOf(std::string_view name) const;
    /// Such as "AP 0.412, AP50 0.733".
    std::string describe() const;
};

struct ClassScores {
    std::string name;
    std::size_t objects = 0;
    Metrics metrics;
};

/// What an `Evaluator` comes to.
struct Scores {
    Metrics metrics; ///< The few that are logged, charted and given for each class.
    Metrics details; ///< The others.
    std::vector<ClassScores> classes;
    std::size_t maxDetections = 0; ///< That counted, per image and class.
    std::size_t images = 0;
    /// They are those of label maps. A class's objects are then the images that have it.
    bool areOfPixels = false;

    double primary() const { return metrics.primary(); }
    std::size_t objects() const;
    /// They rest on too little to tell a better model from a luckier one.
    bool areRough() const { return images < 10 || objects() < 30; }
    /// Where the primary metric would probably lie on other such images. A rule of thumb: Wilson's
    /// 95% interval, for the geometric mean of the numbers of images and of objects.
    std::pair<double, double> primaryRange() const;
    /// Such as "12 boxes".
    std::string describeObjects() const;
    /// A sentence, or nothing unless they are rough.
    std::string describeRoughness() const;
};

} // namespace headroom
