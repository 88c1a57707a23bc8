#include "engine/neural/layers/winograd.h"

#include "engine/neural/layers/in_parallel.h"

#include <torch/csrc/autograd/custom_function.h>

#include <cstring>

// The input's gradient is a convolution of the output's, dy, with the kernel w turned half round.
// For each tile of 4 by 4 pixels, with a product over the channels at each of the 36 points:
//     dx = A' ((B' dy B) . (G w G')) A
//     dw = G' ((B' dy B) . (A x A')) G, summed over the tiles
namespace headroom {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr std::int64_t lanes = 16; // A cache line.
constexpr std::int64_t tileSide = 4;
constexpr std::int64_t pointsPerSide = 6;
constexpr std::int64_t points = pointsPerSide * pointsPerSide;
/// The scratch space is always for this many, so that a pass's memory stays linear in its pixels.
constexpr std::int64_t tilesPerChunk = 60;

template <std::size_t Rows, std::size_t Columns>
using Matrix = std::array<std::array<float, Columns>, Rows>;

template <std::size_t Rows, std::size_t Columns>
constexpr Matrix<Columns, Rows> transposed(const Matrix<Rows, Columns>& matrix)
{
    Matrix<Columns, Rows> result{};
    for (std::size_t row = 0; row < Rows; ++row) {
        for (std::size_t column = 0; column < Columns; ++column)
            result[column][row] = matrix[row][column];
    }
    return result;
}

// B', G and A, for the points 0, 1, -1, 2, -2 and infinity.
constexpr Matrix<6, 6> windowToPoints{{{4, 0, -5, 0, 1, 0},
                                       {0, -4, -4, 1, 1, 0},
                                       {0, 4, -4, -1, 1, 0},
                                       {0, -2, -1, 2, 1, 0},
                                       {0, 2, -1, -2, 1, 0},
                                       {0, 4, 0, -5, 0, 1}}};
/// With its columns reversed, which turns the kernel.
constexpr Matrix<6, 3> kernelToPoints{{{0, 0, 1.F / 4},
                                       {-1.F / 6, -1.F / 6, -1.F / 6},
                                       {-1.F / 6, 1.F / 6, -1.F / 6},
                                       {1.F / 6, 1.F / 12, 1.F / 24},
                                       {1.F / 6, -1.F / 12, 1.F / 24},
                                       {1, 0, 0}}};
constexpr Matrix<6, 4> tileToPoints{
    {{1, 0, 0, 0}, {1, 1, 1, 1}, {1, -1, 1, -1}, {1, 2, 4, 8}, {1, -2, 4, -8}, {0, 0, 0, 1}}};
constexpr auto pointsToKernel = transposed(kernelToPoints);
constexpr auto pointsToTile = transposed(tileToPoints);

/// Where the channels of each cell of a square begin, row by row.
template <std::size_t Side>
using Square = std::array<float*, Side * Side>;

/// Unrolled, so that the zeros and ones of M cost nothing: adding minus zero changes no float.
template <const auto& M, std::size_t Row, std::size_t... Column>
inline float dot(const float* vector, std::size_t step, std::index_sequence<Column...> /*columns*/)
{
    return (... + (M[Row][Column] == 0 ? -0.F : M[Row][Column] * vector[Column * step]));
}

/// to = M from, where both have rows of `Width`.
template <const auto& M, std::size_t Width, std::size_t... Row>
void multiply(const float* __restrict from, float* __restrict to,
              std::index_sequence<Row...> /*rows*/)
{
    constexpr std::make_index_sequence<M[0].size()> columns;
    for (std::size_t at = 0; at < Width; ++at)
        ((to[Row * Width + at] = dot<M, Row>(from + at, Width, columns)), ...);
}

/// to = M from M', in each channel. A null cell is outside the image, and reads as zero.
template <const auto& M>
void transform(const Square<M[0].size()>& from, const Square<M.size()>& to, std::int64_t channels)
{
    constexpr std::size_t in = M[0].size();
    constexpr std::size_t out = M.size();
    constexpr std::make_index_sequence<out> rows;
    std::array<float, in * in * lanes> given{};
    std::array<float, out * in * lanes> half{};
    std::array<float, out * out * lanes> result{};
    for (std::int64_t channel = 0; channel < channels; channel += lanes) {
        for (std::size_t cell = 0; cell < from.size(); ++cell) {
            if (from[cell])
                std::memcpy(&given[cell * lanes], from[cell] + channel, lanes * sizeof(float));
        }
        multiply<M, in * lanes>(given.data(), half.data(), rows);
        for (std::size_t y = 0; y < out; ++y)
            multiply<M, lanes>(&half[y * in * lanes], &result[y * out * lanes], rows);
        for (std::size_t cell = 0; cell < to.size(); ++cell) {
            if (to[cell])
                std::memcpy(to[cell] + channel, &result[cell * lanes], lanes * sizeof(float));
        }
    }
}

std::int64_t tilesAlong(const Tensor& maps, std::int64_t dimension)
{
    return (maps.size(dimension) + tileSide - 1) / tileSide;
}

/// A tile of channels-last `maps`, with what lies around it if `Side` is larger.
template <std::int64_t Side>
Square<Side> tileOf(const Tensor& maps, std::int64_t tile)
{
    constexpr std::int64_t margin = (Side - tileSide) / 2;
    const auto [channels, height, width] = std::tuple(maps.size(1), maps.size(2), maps.size(3));
    const auto [row, column] = std::div(tile, tilesAlong(maps, 3));
    const auto [image, rowInImage] = std::div(row, tilesAlong(maps, 2));
    float* const first = maps.data_ptr<float>() + image * height * width * channels;
    Square<Side> square{};
    for (std::int64_t index = 0; float*& cell : square) {
        const std::int64_t y = rowInImage * tileSide - margin + index / Side;
        const std::int64_t x = column * tileSide - margin + index++ % Side;
        if (y >= 0 && y < height && x >= 0 && x < width)
            cell = first + (y * width + x) * channels;
    }
    return square;
}

template <std::size_t Side>
Square<Side> evenlySpaced(float* first, std::int64_t step)
{
    Square<Side> square{};
    for (std::int64_t index = 0; float*& cell : square)
        cell = first + step * index++;
    return square;
}

/// `table` is [points, rows, channels].
Square<pointsPerSide> pointsOf(const Tensor& table, std::int64_t row)
{
    return evenlySpaced<pointsPerSide>(table.data_ptr<float>() + row * table.stride(1),
                                       table.stride(0));
}

Square<3> kernelOf(const Tensor& weight, std::int64_t filter)
{
    return evenlySpaced<3>(weight.data_ptr<float>() + filter * weight.stride(0), weight.size(1));
}

/// The gradients of `input` and `weight`. All five are channels-last.
std::pair<Tensor, Tensor> gradientsOf(const Tensor& input, const Tensor& weight,
                                      const Tensor& given)
{
    RECORD_USER_SCOPE("winograd"); // One operator to the meter, however many chunks there are.
    const std::int64_t filters = weight.size(0);
    const std::int64_t channels = weight.size(1);
    const Tensor ofInput = torch::empty_like(input);
    const Tensor ofWeight = torch::empty_like(weight);
    const Tensor kernels = torch::empty({points, filters, channels});
    const Tensor ofKernels = torch::empty_like(kernels);
    const Tensor windowSpace = torch::empty({points * tilesPerChunk * filters});
    const Tensor tileSpace = torch::empty({points * tilesPerChunk * channels});

    inParallel(filters, [&](std::int64_t filter) {
        transform<kernelToPoints>(kernelOf(weight, filter), pointsOf(kernels, filter), channels);
    });
    const std::int64_t total = input.size(0) * tilesAlong(input, 2) * tilesAlong(input, 3);
    for (std::int64_t first = 0; first < total; first += tilesPerChunk) {
        const std::int64_t count = std::min(tilesPerChunk, total - first);
        const Tensor windows = windowSpace.resize_({points, count, filters});
        Tensor tiles = tileSpace.resize_({points, count, channels});
        inParallel(count, [&](std::int64_t row) {
            transform<windowToPoints>(tileOf<pointsPerSide>(given, first + row),
                                      pointsOf(windows, row), filters);
            transform<tileToPoints>(tileOf<tileSide>(input, first + row), pointsOf(tiles, row),
                                    channels);
        });
        ofKernels.baddbmm_(windows.mT(), tiles, /*beta=*/first == 0 ? 0 : 1);
        torch::bmm_out(tiles, windows, kernels);
        inParallel(count, [&](std::int64_t row) {
            transform<pointsToTile>(pointsOf(tiles, row), tileOf<tileSide>(ofInput, first + row),
                                    channels);
        });
    }
    inParallel(filters, [&](std::int64_t filter) {
        transform<pointsToKernel>(pointsOf(ofKernels, filter), kernelOf(ofWeight, filter),
                                  channels);
    });
    return {ofInput, ofWeight};
}

Tensor channelsLast(const Tensor& tensor)
{
    return tensor.contiguous(torch::MemoryFormat::ChannelsLast);
}

struct Convolution : torch::autograd::Function<Convolution> {
    static Tensor forward(AutogradContext* context, const Tensor& input, const Tensor& weight,
                          const std::optional<Tensor>& bias)
    {
        context->save_for_backward({input, weight});
        context->saved_data["learnsBias"] = bias && bias->requires_grad();
        return at::mkldnn_convolution(input, weight, bias, {1, 1}, {1, 1}, {1, 1}, 1);
    }

    static variable_list backward(AutogradContext* context, const variable_list& gradients)
    {
        const variable_list saved = context->get_saved_variables();
        const Tensor given = channelsLast(gradients[0]);
        const auto [ofInput, ofWeight] = gradientsOf(saved[0], saved[1], given);
        const bool learnsBias = context->saved_data["learnsBias"].toBool();
        return {ofInput, ofWeight, learnsBias ? given.sum({0, 2, 3}) : Tensor()};
    }
};

} // namespace

bool suitsWinograd(const Tensor& weight)
{
    const auto suits = [](std::int64_t count) {
        return count % lanes == 0 && count >= 32 && count <= 256;
    };
    return weight.size(2) == 3 && weight.size(3) == 3 && suits(weight.size(0)) &&
           suits(weight.size(1));
}

Tensor convolutionWithWinogradGradients(const Tensor& input, const Tensor& weight,
                                        const Tensor& bias)
{
    return Convolution::apply(channelsLast(input), channelsLast(weight),
                              bias.defined() ? std::optional(bias) : std::nullopt);
}

} // namespace headroom
