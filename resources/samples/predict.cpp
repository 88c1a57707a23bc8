// Detects objects with a model that Headroom exported. Use this code as you like.
//
// It needs ONNX Runtime, OpenCV and nlohmann/json, with their headers on the include path:
//   c++ -std=c++20 predict.cpp -o predict -lonnxruntime -lopencv_{core,imgcodecs,imgproc}
//   ./predict MODEL.onnx IMAGE...

#include <nlohmann/json.hpp>
#include <onnxruntime_cxx_api.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>

namespace {

using Json = nlohmann::json;

struct Detection {
    cv::Rect2d box;
    float score = 0;
    std::int64_t label = 0;
    // only for: masks
    /// Probabilities, each with the box that it covers.
    std::vector<std::pair<cv::Mat, cv::Rect2d>> masks;
    // end only
    // only for: keypoints
    std::vector<cv::Point3f> keypoints; ///< x, y and a score.
    // end only
    // only for: oriented
    std::vector<cv::Point2f> corners;
    // end only
};

using Detections = std::vector<Detection>;

std::string toUtf8(const std::filesystem::path& file)
{
    const std::u8string text = file.u8string();
    return {text.begin(), text.end()};
}

cv::Rect2d boxAt(const float* corners)
{
    return {corners[0], corners[1], corners[2] - corners[0], corners[3] - corners[1]};
}

template <typename Element>
Ort::Value tensorOf(cv::Mat& data, const std::vector<std::int64_t>& shape)
{
    return Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeCPU),
                                    data.ptr<Element>(), data.total() * data.channels(),
                                    shape.data(), shape.size());
}

// only for: masks
/// The object's pixels in the whole image.
cv::Mat maskOf(const Detection& one, cv::Size image)
{
    cv::Mat pixels = cv::Mat::zeros(image, CV_8U);
    for (const auto& [shares, box] : one.masks) {
        const cv::Rect area =
            cv::Rect(cv::Point(box.tl()), cv::Point(box.br())) & cv::Rect({}, image);
        if (area.empty())
            continue;
        const cv::Point2d scale(shares.cols / box.width, shares.rows / box.height);
        const cv::Matx23d warp(scale.x, 0, (area.x + 0.5 - box.x) * scale.x - 0.5, 0, scale.y,
                               (area.y + 0.5 - box.y) * scale.y - 0.5);
        cv::Mat stretched;
        cv::warpAffine(shares, stretched, warp, area.size(),
                       cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
        pixels(area).setTo(255, stretched > 0.5);
    }
    return pixels;
}

// end only
// only for: raw
/// Suppresses within each class. The weaker boxes that a survivor overlaps vote on where it lies.
Detections suppress(const Detections& ranked, const Json& rule, double threshold)
{
    const double maxIou = rule["max_iou"];
    Detections found;
    std::vector<bool> suppressed(ranked.size());
    for (std::size_t at = 0; at < ranked.size() && ranked[at].score >= threshold; ++at) {
        const bool isFull = found.size() >= rule["most"] && ranked[at].score < rule["uncapped"];
        if (suppressed[at] || ranked[at].box.empty() || isFull)
            continue;
        cv::Vec4d sum;
        double total = 0;
        for (std::size_t other = at; other < ranked.size(); ++other) {
            const cv::Rect2d& box = ranked[other].box;
            const float score = ranked[other].score;
            const double shared = (box & ranked[at].box).area();
            const double iou = shared / (box.area() + ranked[at].box.area() - shared);
            if (other == at || (ranked[other].label == ranked[at].label && iou > maxIou)) {
                suppressed[other] = true;
                sum += cv::Vec4d(box.x, box.y, box.width, box.height) * score * score;
                total += score * score;
            }
        }
        sum /= total;
        found.push_back({{sum[0], sum[1], sum[2], sum[3]}, ranked[at].score, ranked[at].label});
    }
    return found;
}

// end only
// only for: tiles
void shift(Detection& one, cv::Point2d by)
{
    one.box += by;
    // only for: masks
    for (auto& [shares, box] : one.masks)
        box += by;
    // end only
    // only for: keypoints
    for (cv::Point3f& point : one.keypoints)
        point += cv::Point3f(cv::Point2f(by));
    // end only
    // only for: oriented
    for (cv::Point2f& corner : one.corners)
        corner += cv::Point2f(by);
    // end only
}

// only for: oriented
std::vector<cv::Point2f> cornersOf(const cv::Rect2f& box)
{
    return {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
}

double rotatedIouWithin(const cv::Rect2d& window, const Detection& a, const Detection& b)
{
    std::vector<cv::Point2f> part;
    std::vector<cv::Point2f> unused;
    const double first = cv::intersectConvexConvex(a.corners, cornersOf(window), part);
    const double shared = first > 0 ? cv::intersectConvexConvex(part, b.corners, unused) : 0;
    return shared > 0
               ? shared / (first + cv::intersectConvexConvex(b.corners, cornersOf(window), unused) -
                           shared)
               : 0;
}

// end only
/// Adds the mask, keypoints or corners of a weaker piece of the same object.
void join([[maybe_unused]] Detection& one, [[maybe_unused]] const Detection& piece)
{
    // only for: masks
    one.masks.insert(one.masks.end(), piece.masks.begin(), piece.masks.end());
    // end only
    // only for: keypoints
    for (std::size_t at = 0; at < one.keypoints.size(); ++at)
        one.keypoints[at] =
            std::ranges::max(one.keypoints[at], piece.keypoints[at], {}, &cv::Point3f::z);
    // end only
    // only for: oriented
    if (one.corners.empty())
        return;
    const cv::Point2f side =
        (one.corners[1] - one.corners[0]) / cv::norm(one.corners[1] - one.corners[0]);
    const cv::Matx22f turn(side.x, side.y, -side.y, side.x);
    std::vector<cv::Point2f> all = one.corners;
    all.insert(all.end(), piece.corners.begin(), piece.corners.end());
    cv::transform(all, all, turn);
    const auto [left, right] = std::ranges::minmax(all, {}, &cv::Point2f::x);
    const auto [top, bottom] = std::ranges::minmax(all, {}, &cv::Point2f::y);
    cv::transform(cornersOf({cv::Point2f(left.x, top.y), cv::Point2f(right.x, bottom.y)}),
                  one.corners, turn.t());
    // end only
}

/// Slides tiles over an image, and joins the pieces of each object.
class Tiling {
public:
    Tiling(cv::Size image, const Json& rule) : m_image({}, cv::Size2d(image)), m_rule(rule)
    {
        const int side = rule["tile"];
        for (const int y : startsAlong(image.height)) {
            for (const int x : startsAlong(image.width))
                m_tiles.push_back(cv::Rect2d(x, y, side, side) & m_image);
        }
    }

    Detections detect(const cv::Mat& rgb, const auto& run, double threshold)
    {
        for (const cv::Rect2d& tile : m_tiles) {
            Detections found = run(rgb(tile).clone());
            while (found.size() > m_rule["most_per_tile"] &&
                   found.back().score < m_rule["uncapped"])
                found.pop_back();
            for (Detection& one : found) {
                shift(one, tile.tl());
                const auto showsAll = [&](const cv::Rect2d& other) {
                    return !(other & tile).empty() && cutSides(one.box, other) == Cut{};
                };
                if (showsAll(tile) || std::ranges::none_of(m_tiles, showsAll))
                    m_pieces.push_back({one, tile});
            }
        }
        std::ranges::stable_sort(m_pieces, std::greater(), &Piece::score);
        Detections objects;
        for (Piece& piece : m_pieces) {
            if (!piece.taken && piece.score >= threshold)
                objects.push_back(objectOf(gather(piece)));
        }
        return objects;
    }

private:
    struct Piece : Detection {
        cv::Rect2d tile;
        bool taken = false;
    };

    using Cut = std::array<bool, 4>;

    /// Signed so that outwards is larger.
    static std::array<double, 4> sidesOf(const cv::Rect2d& box)
    {
        return {-box.x, -box.y, box.br().x, box.br().y};
    }

    std::vector<int> startsAlong(int length) const
    {
        const int travel = std::max(length - m_rule["tile"].get<int>(), 0);
        const int stride = m_rule["tile"].get<int>() - m_rule["overlap"].get<int>();
        std::vector<int> starts{0};
        for (int move = 1, moves = (travel + stride - 1) / stride; move <= moves; ++move)
            starts.push_back(travel * move / moves);
        return starts;
    }

    Cut cutSides(const cv::Rect2d& box, const cv::Rect2d& tile) const
    {
        Cut cut{};
        for (std::size_t side = 0; side < 4; ++side)
            cut[side] =
                sidesOf(tile)[side] < sidesOf(m_image)[side] &&
                sidesOf(box)[side] > sidesOf(tile)[side] - m_rule["edge_margin"].get<double>();
        return cut;
    }

    /// The best free piece in `tile` that agrees with `piece` where their tiles overlap.
    Piece* matchIn(const cv::Rect2d& tile, const Piece& piece)
    {
        const cv::Rect2d part = piece.box & tile;
        if (part.empty())
            return nullptr;
        const double leastAgreement = m_rule["least_agreement"];
        for (Piece& other : m_pieces) {
            if (other.taken || other.label != piece.label || other.tile != tile)
                continue;
            const cv::Rect2d otherPart = other.box & piece.tile;
            const double shared = (part & otherPart).area();
            double iou = shared / (part.area() + otherPart.area() - shared);
            // only for: oriented
            if (shared > 0 && !piece.corners.empty())
                iou = rotatedIouWithin(tile & piece.tile, piece, other);
            // end only
            if (iou > leastAgreement)
                return &other;
        }
        return nullptr;
    }

    /// The pieces of one object, best first, and one per tile at most.
    std::vector<Piece*> gather(Piece& best)
    {
        best.taken = true;
        std::vector group{&best};
        for (std::size_t next = 0; next < group.size(); ++next) {
            for (const cv::Rect2d& tile : m_tiles) {
                if (std::ranges::count(group, tile, &Piece::tile) > 0)
                    continue;
                if (Piece* match = matchIn(tile, *group[next])) {
                    match->taken = true;
                    group.push_back(match);
                }
            }
        }
        std::ranges::sort(group);
        return group;
    }

    /// Each side comes from the best piece that was not cut there.
    cv::Rect2d boxOf(const std::vector<Piece*>& group) const
    {
        std::array<double, 4> sides = sidesOf(group.front()->box);
        for (std::size_t side = 0; side < 4; ++side) {
            for (const Piece* piece : group) {
                sides[side] = std::max(sides[side], sidesOf(piece->box)[side]);
                if (!cutSides(piece->box, piece->tile)[side])
                    break;
            }
        }
        return {-sides[0], -sides[1], sides[0] + sides[2], sides[1] + sides[3]};
    }

    Detection objectOf(const std::vector<Piece*>& group) const
    {
        const Piece& best = *group.front();
        Detection object = static_cast<const Detection&>(best);
        object.box = boxOf(group);
        for (std::size_t at = 1; at < group.size() && cutSides(best.box, best.tile) != Cut{}; ++at)
            join(object, *group[at]);
        return object;
    }

    cv::Rect2d m_image;
    Json m_rule;
    std::vector<cv::Rect2d> m_tiles;
    std::vector<Piece> m_pieces;
};

// end only
class Detector {
public:
    explicit Detector(const std::filesystem::path& file)
        : m_session(m_environment, file.c_str(), Ort::SessionOptions())
    {
    }

    Json setting(const char* key) const
    {
        const auto text = m_session.GetModelMetadata().LookupCustomMetadataMapAllocated(
            key, Ort::AllocatorWithDefaultOptions());
        return Json::parse(text ? text.get() : "null");
    }

    /// The image upright, in 8-bit RGB.
    cv::Mat read(const std::filesystem::path& file) const
    {
        // cv::imread cannot open non-ASCII paths on Windows.
        std::ifstream input(file, std::ios::binary);
        const std::vector<uchar> bytes(std::istreambuf_iterator<char>(input), {});
        if (bytes.empty())
            throw std::runtime_error("Cannot read " + toUtf8(file));
        // only for: bands
        if (bytes[0] == 'I' || bytes[0] == 'M') // Only a TIFF starts like that.
            throw std::runtime_error("Save the bands " + setting("bands").dump() + " of " +
                                     toUtf8(file) + " as a PNG first");
        // end only
        cv::Mat image = cv::imdecode(bytes, cv::IMREAD_COLOR | cv::IMREAD_ANYDEPTH);
        // only for: levels
        if (const Json levels = setting("levels"); image.depth() != CV_8U && !levels.is_null()) {
            const double black = levels["black"];
            const double gain = 255 / (levels["white"].get<double>() - black);
            image.convertTo(image, CV_8U, gain, -black * gain);
        }
        // end only
        if (image.empty() || image.depth() != CV_8U)
            throw std::runtime_error(toUtf8(file) +
                                     " is no image of the kind that this model learnt");
        cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
        return image;
    }

    Detections detect(const cv::Mat& rgb)
    {
        // only for: tiles
        if (const Json rule = setting("tiling"); !rule.is_null())
            return Tiling(rgb.size(), rule)
                .detect(rgb, std::bind_front(&Detector::run, this), setting("threshold"));
        // end only
        return run(rgb.clone());
    }

private:
    Detections run(cv::Mat rgb)
    {
        // only for: raw
        if (!setting("selection").is_null())
            return runRaw(rgb);
        // end only
        const Ort::Value image = tensorOf<std::uint8_t>(rgb, {rgb.rows, rgb.cols, 3});
        const std::vector<std::string> names = m_session.GetOutputNames();
        std::vector<const char*> wanted(names.size());
        std::ranges::transform(names, wanted.begin(),
                               [](const auto& name) { return name.c_str(); });
        const char* input = "image";
        const auto outputs = m_session.Run({}, &input, &image, 1, wanted.data(), wanted.size());
        Detections found(outputs[1].GetTensorTypeAndShapeInfo().GetElementCount());
        for (std::size_t at = 0; at < found.size(); ++at) {
            const auto rowOf = [&](std::size_t output) {
                const std::size_t count =
                    outputs[output].GetTensorTypeAndShapeInfo().GetElementCount();
                return outputs[output].GetTensorData<float>() + count / found.size() * at;
            };
            Detection& one = found[at];
            one = {boxAt(rowOf(0)), *rowOf(1), outputs[2].GetTensorData<std::int64_t>()[at]};
            // only for: masks
            if (names.back() == "mask_boxes")
                one.masks.emplace_back(
                    cv::Mat(std::vector(rowOf(3), rowOf(3) + 28L * 28), true).reshape(1, 28),
                    boxAt(rowOf(4)));
            // end only
            // only for: keypoints
            for (const std::size_t row : m_skeletons[one.label]["rows"])
                one.keypoints.emplace_back(cv::Vec3f(rowOf(3) + 3 * row));
            // end only
            // only for: oriented
            for (std::size_t corner = 0; corner < 4 && names.back() == "corners"; ++corner)
                one.corners.emplace_back(cv::Vec2f(rowOf(3) + 2 * corner));
            // end only
        }
        return found;
    }

    // only for: raw
    /// Resizes, pads, runs and suppresses.
    Detections runRaw(const cv::Mat& rgb)
    {
        auto shape = m_session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
        const cv::Size canvas(static_cast<int>(shape[3]), static_cast<int>(shape[2]));
        const Json tiling = setting("tiling");
        const double scale = std::min(
            {tiling.is_null() ? setting("size").get<double>() / std::max(rgb.cols, rgb.rows) : 1,
             1.0 * canvas.width / rgb.cols, 1.0 * canvas.height / rgb.rows});
        const auto scaled = [scale](int side) { return std::max(1, cvFloor(side * scale + 0.5)); };
        const cv::Size content(scaled(rgb.cols), scaled(rgb.rows));
        const cv::Mat padded(canvas, CV_8UC3, cv::Scalar::all(setting("padding")));
        cv::resize(rgb, padded({{}, content}), content, 0, 0,
                   scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
        cv::Mat planes;
        cv::Mat(padded.reshape(1, canvas.area()).t()).convertTo(planes, CV_32F);

        shape[0] = 1;
        const Ort::Value images = tensorOf<float>(planes, shape);
        const std::array names{"images", "boxes", "scores"};
        const auto outputs = m_session.Run({}, names.data(), &images, 1, &names[1], 2);
        const auto counts = outputs[1].GetTensorTypeAndShapeInfo().GetShape();
        Detections ranked;
        for (std::int64_t at = 0; at < counts[1] * counts[2]; ++at)
            ranked.push_back({boxAt(outputs[0].GetTensorData<float>() + 4 * (at / counts[2])),
                              outputs[1].GetTensorData<float>()[at], at % counts[2]});
        std::ranges::stable_sort(ranked, std::greater(), &Detection::score);
        const Json rule = setting("selection");
        while (ranked.size() > rule["candidates"] && ranked.back().score < rule["uncapped"])
            ranked.pop_back();

        Detections found =
            suppress(ranked, rule, tiling.is_null() ? setting("threshold") : tiling["threshold"]);
        const cv::Point2d back(1.0 * rgb.cols / content.width, 1.0 * rgb.rows / content.height);
        for (Detection& one : found)
            one.box = cv::Rect2d(one.box.x * back.x, one.box.y * back.y, one.box.width * back.x,
                                 one.box.height * back.y) &
                      cv::Rect2d(0, 0, rgb.cols, rgb.rows);
        std::erase_if(found, [](const Detection& one) { return one.box.empty(); });
        return found;
    }

    // end only
    Ort::Env m_environment{ORT_LOGGING_LEVEL_ERROR};
    Ort::Session m_session;
    // only for: keypoints
    Json m_skeletons = setting("skeletons");
    // end only
};

int predict(const std::vector<std::filesystem::path>& files)
try {
    if (files.size() < 2)
        throw std::runtime_error("Usage: predict MODEL.onnx IMAGE...");
    Detector detector(files[0]);
    const std::vector<std::string> names = detector.setting("names");
    for (std::size_t index = 1; index < files.size(); ++index) {
        const cv::Mat rgb = detector.read(files[index]);
        for (const Detection& one : detector.detect(rgb)) {
            std::cout << toUtf8(files[index]) << '\t' << names.at(one.label) << '\t' << one.score;
            for (const cv::Point2d corner : {one.box.tl(), one.box.br()})
                std::cout << '\t' << corner.x << '\t' << corner.y;
            // only for: masks
            if (!one.masks.empty())
                std::cout << '\t' << cv::countNonZero(maskOf(one, rgb.size()));
            // end only
            // only for: keypoints
            for (const cv::Point3f& point : one.keypoints)
                std::cout << '\t' << point.x << '\t' << point.y << '\t' << point.z;
            // end only
            // only for: oriented
            for (const cv::Point2f& corner : one.corners)
                std::cout << '\t' << corner.x << '\t' << corner.y;
            // end only
            std::cout << '\n';
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

} // namespace

// On Windows, the arguments of main() lose every letter outside the system's code page.
#ifdef _WIN32
int wmain(int argc, wchar_t* argv[])
#else
int main(int argc, char* argv[])
#endif
{
    return predict({argv + 1, argv + argc});
}
