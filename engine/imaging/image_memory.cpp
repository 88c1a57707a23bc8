#include "engine/imaging/image_memory.h"

#include <opencv2/core/mat.hpp>

#include <fstream>
#include <new>

namespace headroom {
namespace {

class PoolAllocator : public cv::MatAllocator {
public:
    cv::UMatData* allocate(int dimensions, const int* sizes, int type, void* given,
                           std::size_t* steps, cv::AccessFlag access,
                           cv::UMatUsageFlags usage) const override
    {
        const cv::MatAllocator* standard = cv::Mat::getStdAllocator();
        if (given)
            return standard->allocate(dimensions, sizes, type, given, steps, access, usage);
        std::size_t size = CV_ELEM_SIZE(type);
        for (int dimension = dimensions - 1; dimension >= 0; --dimension) {
            if (steps)
                steps[dimension] = size;
            size *= static_cast<std::size_t>(sizes[dimension]);
        }
        void* block = pool.allocate(static_cast<Bytes>(size));
        if (!block)
            throw std::bad_alloc();
        auto* data = new cv::UMatData(this);
        data->data = data->origdata = static_cast<uchar*>(block);
        data->size = size;
        return data;
    }

    bool allocate(cv::UMatData* data, cv::AccessFlag /*access*/,
                  cv::UMatUsageFlags /*usage*/) const override
    {
        return data != nullptr;
    }

    void deallocate(cv::UMatData* data) const override
    {
        pool.free(data->origdata);
        delete data;
    }

    mutable PagePool pool;
};

int nextWord(std::istream& input)
{
    const int high = input.get();
    return high * 256 + input.get();
}

/// What libjpeg and the turn upright need besides the result. `input` is past the first marker.
Bytes jpegOverhead(std::istream& input, Size upright)
{
    constexpr int baseline = 0xFFC0;
    constexpr int progressive = 0xFFC2;
    int marker = nextWord(input);
    while (input && (marker < baseline || marker > progressive)) {
        input.seekg(std::max(nextWord(input) - 2, 0), std::ios::cur);
        marker = nextWord(input);
    }
    input.ignore(3);
    const bool turned = nextWord(input) != upright.height;
    input.ignore(2);

    // A progressive file is held whole, at two bytes per sample, until its last scan.
    Bytes samples = 0;
    Bytes samplesOfFinest = 1;
    for (int components = input.get(); components > 0; --components) {
        const int factors = input.ignore().get();
        const Bytes count = Bytes{factors / 16} * (factors % 16);
        samples += count;
        samplesOfFinest = std::max(samplesOfFinest, count);
        input.ignore();
    }
    return std::max(marker == progressive ? 2 * upright.pixels() * samples / samplesOfFinest : 0,
                    turned ? rgbBytes(upright) : 0);
}

} // namespace

PagePool& imagePool()
{
    // Never destroyed, because OpenCV may hold images until the process ends.
    static auto* const allocator = new PoolAllocator;
    cv::Mat::setDefaultAllocator(allocator);
    return allocator->pool;
}

Bytes decodingBytes(const Path& file, Size upright)
{
    std::error_code missing;
    const auto length = static_cast<Bytes>(fs::file_size(file, missing));
    const Bytes least = (missing ? 0 : length) + rgbBytes(upright);
    std::ifstream input(file, std::ios::binary);
    switch (nextWord(input)) {
    case 0xFFD8:
        return least + jpegOverhead(input, upright);
    case 0x8950: // PNG and
    case 0x424D: // BMP are decoded row by row.
        return least;
    default: // The others may pass through a whole copy with four channels, and another to turn it.
        return least + 7 * upright.pixels();
    }
}

} // namespace headroom
