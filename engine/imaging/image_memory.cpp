#include "engine/imaging/image_memory.h"

#include "engine/imaging/image_header.h"

#include <QFile>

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
    std::string start(std::size_t{256} * 1024, '\0');
    std::ifstream input(file, std::ios::binary);
    start.resize(static_cast<std::size_t>(input.read(start.data(), std::ssize(start)).gcount()));
    ImageHeader header = readHeader(start);
    if (QFile whole(file); header.format == ImageFormat::Tiff && whole.open(QIODevice::ReadOnly)) {
        // Its tags may be anywhere, and mapping it reads only those.
        if (const uchar* bytes = whole.map(0, whole.size()))
            header = readHeader(
                {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(whole.size())});
    }

    const double scratch = std::max(header.scratchPerPixel, header.orientation > 1 ? 3.0 : 0.0);
    return missing ? rgbBytes(upright)
                   : length + rgbBytes(upright) +
                         std::llround(scratch * static_cast<double>(upright.pixels()));
}

} // namespace headroom
