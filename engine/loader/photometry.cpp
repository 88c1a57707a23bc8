#include "engine/loader/photometry.h"

#include <opencv2/core/affine.hpp>
#include <opencv2/imgproc.hpp>

#include <numbers>

namespace headroom {
namespace {

/// Brightness, contrast, saturation and hue as one affine map of RGB.
cv::Matx34d colourMatrix(const Photometry& change)
{
    const cv::Vec3d luma{0.299, 0.587, 0.114};
    const double gain = change.brightness * change.contrast;
    cv::Matx34d matrix;
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 3; ++column)
            matrix(row, column) = gain * (1 - change.saturation) * luma[column];
        matrix(row, row) += gain * change.saturation;
        matrix(row, 3) = 128 * (change.brightness - gain);
    }
    // A change of hue is a rotation about the axis of greys.
    const double radians = change.hue * std::numbers::pi / 180;
    return cv::Affine3d(cv::Vec3d::all(radians * std::numbers::inv_sqrt3)).rotation() * matrix;
}

/// A row at a time, since the plan has no room for a second image.
void addNoise(cv::Mat& pixels, double deviation, std::int64_t key)
{
    cv::RNG generator(static_cast<std::uint64_t>(key));
    cv::Mat noise(1, pixels.cols, CV_16SC3);
    for (int row = 0; row < pixels.rows; ++row) {
        generator.fill(noise, cv::RNG::NORMAL, cv::Scalar::all(0), cv::Scalar::all(deviation));
        cv::add(pixels.row(row), noise, pixels.row(row), cv::noArray(), CV_8U);
    }
}

} // namespace

Photometry Photometry::draw(const Settings& settings, Random& random)
{
    const auto jitter = [&](double amount) { return random.uniform(1 - amount, 1 + amount); };
    Photometry change{jitter(settings.colour), jitter(settings.colour * 2 / 3),
                      jitter(std::min(1.0, settings.colour * 4 / 3))};
    const Augmentation more = settings.augmentation();
    if (more.hue > 0)
        change.hue = random.uniform(-more.hue, more.hue);
    if (more.blur > 0 && random.chance(more.blur))
        change.blur = random.uniform(0.4, 1.2);
    if (more.noise > 0 && random.chance(more.noise)) {
        change.noise = random.uniform(2, 10);
        change.noiseKey = random.key();
    }
    return change;
}

void Photometry::applyTo(cv::Mat& pixels) const
{
    cv::transform(pixels, pixels, colourMatrix(*this));
    if (blur > 0)
        cv::GaussianBlur(pixels, pixels, {}, blur, blur,
                         cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
    if (noise > 0)
        addNoise(pixels, noise, noiseKey);
}

} // namespace headroom
