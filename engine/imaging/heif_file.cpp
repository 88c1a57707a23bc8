#include "engine/imaging/heif_file.h"

#include "engine/core/error.h"
#include "engine/text/text.h"

#include <libheif/heif.h>
#include <opencv2/imgproc.hpp>

#include <memory>
#include <mutex>

namespace headroom {
namespace {

/// The main picture of a file. Its bytes must outlive this.
class HeifPicture {
public:
    explicit HeifPicture(std::string_view bytes)
    {
        static std::once_flag started;
        std::call_once(started, heif_init, nullptr);
        m_context.reset(heif_context_alloc());
        heif_image_handle* handle = nullptr;
        m_error = heif_context_read_from_memory_without_copy(m_context.get(), bytes.data(),
                                                             bytes.size(), nullptr);
        if (m_error.code == heif_error_Ok)
            m_error = heif_context_get_primary_image_handle(m_context.get(), &handle);
        m_handle.reset(handle);
    }

    /// Null if the file is damaged, and `error` then says how.
    const heif_image_handle* handle() const { return m_handle.get(); }
    const heif_error& error() const { return m_error; }

private:
    std::unique_ptr<heif_context, decltype(&heif_context_free)> m_context{nullptr,
                                                                          heif_context_free};
    std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)> m_handle{
        nullptr, heif_image_handle_release};
    heif_error m_error{};
};

} // namespace

ImageHeader heifHeader(std::string_view bytes)
{
    const HeifPicture picture(bytes);
    if (!picture.handle())
        return {};
    return {{std::max(heif_image_handle_get_width(picture.handle()), 0),
             std::max(heif_image_handle_get_height(picture.handle()), 0)}};
}

Samples decodeHeif(std::string_view bytes, const Path& file)
{
    const HeifPicture picture(bytes);
    heif_image* decoded = nullptr;
    const heif_error error =
        picture.handle() ? heif_decode_image(picture.handle(), &decoded, heif_colorspace_RGB,
                                             heif_chroma_interleaved_RGBA, nullptr)
                         : picture.error();
    const std::unique_ptr<heif_image, decltype(&heif_image_release)> image(decoded,
                                                                           heif_image_release);
    if (error.code != heif_error_Ok)
        throw badInput(std::format("cannot decode this {} image ({})",
                                   imageFormatOf(bytes) == ImageFormat::Avif ? "AVIF" : "HEIC",
                                   trimmed(error.message)),
                       file);

    int step = 0;
    std::uint8_t* pixels = heif_image_get_plane(decoded, heif_channel_interleaved, &step);
    const cv::Mat rgba(heif_image_get_primary_height(decoded),
                       heif_image_get_primary_width(decoded), CV_8UC4, pixels,
                       static_cast<std::size_t>(step));
    Samples samples{.isPremultiplied = heif_image_is_premultiplied_alpha(decoded) != 0};
    cv::cvtColor(rgba, samples.values,
                 heif_image_handle_has_alpha_channel(picture.handle()) != 0 ? cv::COLOR_RGBA2BGRA
                                                                            : cv::COLOR_RGBA2BGR);
    return samples;
}

} // namespace headroom
