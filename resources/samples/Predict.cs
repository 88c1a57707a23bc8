// Detects objects with a model that Headroom exported. Use this code as you like.
//
// In a console project for .NET 8 or later:
//   dotnet add package Microsoft.ML.OnnxRuntime
//   dotnet add package OpenCvSharp4.Windows
//   dotnet run -- MODEL.onnx IMAGE...

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using Microsoft.ML.OnnxRuntime;
using Microsoft.ML.OnnxRuntime.Tensors;
using OpenCvSharp;

Console.OutputEncoding = new UTF8Encoding(false);
using var detector = new Detector(args[0]);
var names = detector.Setting("names")!;
foreach (var file in args.Skip(1))
{
    using var rgb = detector.Read(file);
    foreach (var one in detector.Detect(rgb))
    {
        List<double> numbers = [one.Box.X1, one.Box.Y1, one.Box.X2, one.Box.Y2];
        // only for: masks
        using var mask = one.MaskIn(rgb.Size());
        numbers.Add(mask.CountNonZero());
        // end only
        // only for: keypoints
        numbers.AddRange(one.Keypoints.SelectMany(point => new double[] { point.X, point.Y, point.Z }));
        // end only
        // only for: oriented
        numbers.AddRange(one.Corners.SelectMany(corner => new double[] { corner.X, corner.Y }));
        // end only
        Console.WriteLine($"{file}\t{names[one.Label]}\t{one.Score:F4}\t{string.Join('\t', numbers.Select(x => $"{x:F2}"))}");
    }
}

record struct Box(double X1, double Y1, double X2, double Y2)
{
    public static Box At(float[] all, int row) => new(all[4 * row], all[4 * row + 1], all[4 * row + 2], all[4 * row + 3]);
    public double Area => Math.Max(X2 - X1, 0) * Math.Max(Y2 - Y1, 0);
    public double Iou(Box other) => (this & other).Area / (Area + other.Area - (this & other).Area);

    public Box Shifted(double x, double y) => new(X1 + x, Y1 + y, X2 + x, Y2 + y);
    // only for: oriented
    public Point2f[] Corners => [new((float)X1, (float)Y1), new((float)X2, (float)Y1), new((float)X2, (float)Y2), new((float)X1, (float)Y2)];
    // end only

    public static Box operator &(Box a, Box b) =>
        new(Math.Max(a.X1, b.X1), Math.Max(a.Y1, b.Y1), Math.Min(a.X2, b.X2), Math.Min(a.Y2, b.Y2));
}

record Detection(Box Box, float Score, int Label)
{
    // only for: masks
    /// Probabilities, 28 by 28, each with the box that it covers.
    public (float[] Shares, Box Box)[] Masks { get; init; } = [];

    /// The object's pixels in the whole image.
    public Mat MaskIn(Size image)
    {
        var pixels = new Mat(image, MatType.CV_8UC1, Scalar.Black);
        foreach (var (shares, box) in Masks)
        {
            var area = Rect.FromLTRB((int)Math.Round(box.X1), (int)Math.Round(box.Y1), (int)Math.Round(box.X2), (int)Math.Round(box.Y2)) &
                       new Rect(0, 0, image.Width, image.Height);
            if (area.Width <= 0 || area.Height <= 0)
                continue;
            double x = 28 / (box.X2 - box.X1), y = 28 / (box.Y2 - box.Y1);
            using var warp = Mat.FromArray(new[,] { { x, 0, (area.X + 0.5 - box.X1) * x - 0.5 }, { 0, y, (area.Y + 0.5 - box.Y1) * y - 0.5 } });
            using Mat column = Mat.FromArray(shares);
            using var square = column.Reshape(1, 28);
            using var stretched = square.WarpAffine(warp, area.Size, InterpolationFlags.Linear | InterpolationFlags.WarpInverseMap, BorderTypes.Replicate);
            using Mat inside = stretched.GreaterThan(0.5);
            using var part = pixels.SubMat(area);
            part.SetTo(Scalar.White, inside);
        }
        return pixels;
    }
    // end only
    // only for: keypoints
    /// x, y and a score.
    public Point3f[] Keypoints { get; init; } = [];
    // end only
    // only for: oriented
    public Point2f[] Corners { get; init; } = [];
    // end only
}

sealed class Detector(string file) : IDisposable
{
    readonly InferenceSession session = new(file);

    public void Dispose() => session.Dispose();

    public JsonNode? Setting(string key) =>
        session.ModelMetadata.CustomMetadataMap.TryGetValue(key, out var text) ? JsonNode.Parse(text) : null;

    /// The image upright, in 8-bit RGB.
    public Mat Read(string name)
    {
        // only for: bands
        if (Path.GetExtension(name).StartsWith(".tif", StringComparison.OrdinalIgnoreCase))
            throw new ArgumentException($"Save the bands {Setting("bands")?.ToJsonString()} of {name} as a PNG first");
        // end only
        // Cv2.ImRead cannot open non-ASCII paths on Windows.
        using var image = Cv2.ImDecode(File.ReadAllBytes(name), ImreadModes.Color | ImreadModes.AnyDepth);
        // only for: levels
        if (image.Type() != MatType.CV_8UC3 && Setting("levels") is { } levels)
        {
            double black = (double)levels["black"]!, gain = 255 / ((double)levels["white"]! - black);
            image.ConvertTo(image, MatType.CV_8UC3, gain, -black * gain);
        }
        // end only
        if (image.Empty() || image.Type() != MatType.CV_8UC3)
            throw new ArgumentException($"{name} is no image of the kind that this model learnt");
        return image.CvtColor(ColorConversionCodes.BGR2RGB);
    }

    public List<Detection> Detect(Mat rgb)
    {
        // only for: tiles
        if (Setting("tiling") is { } rule)
            return new Tiling(rgb, rule).Detect(Run).FindAll(one => one.Score >= (double)Setting("threshold")!);
        // end only
        return Run(rgb);
    }

    static byte[] BytesOf(Mat rgb)
    {
        using var dense = rgb.Clone();
        var bytes = new byte[rgb.Rows * rgb.Cols * 3];
        Marshal.Copy(dense.Data, bytes, 0, bytes.Length);
        return bytes;
    }

    List<Detection> Run(Mat rgb)
    {
        // only for: raw
        if (Setting("selection") is { } rule)
            return RunRaw(rgb, rule);
        // end only
        var image = new DenseTensor<byte>(BytesOf(rgb), new[] { rgb.Rows, rgb.Cols, 3 });
        using var outputs = session.Run(new[] { NamedOnnxValue.CreateFromTensor("image", image) });
        var boxes = outputs.ElementAt(0).AsEnumerable<float>().ToArray();
        var labels = outputs.ElementAt(2).AsEnumerable<long>().ToArray();
        var parts = outputs.Skip(3).Select(output => output.AsEnumerable<float>().ToArray()).ToArray();
        // only for: keypoints
        var rows = Setting("skeletons")!.AsArray().Select(one => one!["rows"]!.AsArray().GetValues<int>().ToArray()).ToArray();
        // end only
        return outputs.ElementAt(1).AsEnumerable<float>().Select((score, at) => new Detection(Box.At(boxes, at), score, (int)labels[at])
        {
            // only for: masks
            Masks = [(parts[0][(784 * at)..(784 * (at + 1))], Box.At(parts[1], at))],
            // end only
            // only for: keypoints
            Keypoints = rows[labels[at]].Select(row => parts[0].Length / labels.Length * at + 3 * row)
                .Select(first => new Point3f(parts[0][first], parts[0][first + 1], parts[0][first + 2])).ToArray(),
            // end only
            // only for: oriented
            Corners = parts[0][(8 * at)..(8 * at + 8)].Chunk(2).Select(pair => new Point2f(pair[0], pair[1])).ToArray(),
            // end only
        }).ToList();
    }
    // only for: raw

    /// Resizes, pads, runs and suppresses.
    List<Detection> RunRaw(Mat rgb, JsonNode rule)
    {
        var shape = session.InputMetadata["images"].Dimensions;
        var tiling = Setting("tiling");
        double scale = Math.Min(tiling is null ? (double)Setting("size")! / Math.Max(rgb.Cols, rgb.Rows) : 1,
                                Math.Min(1.0 * shape[3] / rgb.Cols, 1.0 * shape[2] / rgb.Rows));
        int width = Math.Max(1, (int)(rgb.Cols * scale + 0.5)), height = Math.Max(1, (int)(rgb.Rows * scale + 0.5));
        using var content = rgb.Resize(new Size(width, height), 0, 0,
                                       scale < 1 ? InterpolationFlags.Area : InterpolationFlags.Linear);
        var images = new DenseTensor<float>(new[] { 1, 3, shape[2], shape[3] });
        images.Fill((float)Setting("padding")!);
        var bytes = BytesOf(content);
        for (int at = 0; at < bytes.Length; ++at)
            images[0, at % 3, at / 3 / width, at / 3 % width] = bytes[at];

        using var outputs = session.Run(new[] { NamedOnnxValue.CreateFromTensor("images", images) });
        var boxes = outputs.ElementAt(0).AsEnumerable<float>().ToArray();
        int classes = Setting("names")!.AsArray().Count;
        var ranked = outputs.ElementAt(1).AsEnumerable<float>()
            .Select((score, at) => new Detection(Box.At(boxes, at / classes), score, at % classes))
            .OrderByDescending(one => one.Score)
            .TakeWhile((one, rank) => rank < (int)rule["candidates"]! || one.Score >= (double)rule["uncapped"]!)
            .Where(one => one.Box.Area > 0).ToList();

        double threshold = (double)(tiling?["threshold"] ?? Setting("threshold"))!, maxIou = (double)rule["max_iou"]!;
        double backX = 1.0 * rgb.Cols / width, backY = 1.0 * rgb.Rows / height;
        List<Detection> survivors = new(), found = new();
        for (int at = 0; at < ranked.Count && ranked[at].Score >= threshold; ++at)
        {
            var best = ranked[at];
            if (found.Count >= (int)rule["most"]! && best.Score < (double)rule["uncapped"]!)
                break;
            bool Overlaps(Detection other) => other.Label == best.Label && other.Box.Iou(best.Box) > maxIou;
            if (survivors.Exists(Overlaps))
                continue;
            survivors.Add(best);
            // The weaker boxes that it suppresses vote on where it lies.
            var voters = ranked.Skip(at + 1).Where(Overlaps).Append(best).ToList();
            double Mean(Func<Box, double> side) =>
                voters.Sum(one => side(one.Box) * one.Score * one.Score) / voters.Sum(one => one.Score * one.Score);
            var box = new Box(Mean(b => b.X1) * backX, Mean(b => b.Y1) * backY, Mean(b => b.X2) * backX, Mean(b => b.Y2) * backY);
            found.Add(best with { Box = box & new Box(0, 0, rgb.Cols, rgb.Rows) });
        }
        return found.FindAll(one => one.Box.Area > 0);
    }
    // end only
}
// only for: tiles

/// Slides tiles over an image, and joins the pieces of each object.
sealed class Tiling(Mat rgb, JsonNode rule)
{
    record Piece(Detection Found, Box Tile);

    readonly int side = (int)rule["tile"]!;
    readonly Box whole = new(0, 0, rgb.Cols, rgb.Rows);

    /// Signed so that outwards is larger.
    static double[] SidesOf(Box box) => new[] { -box.X1, -box.Y1, box.X2, box.Y2 };

    bool IsCut(Box box, Box tile, int at) =>
        SidesOf(tile)[at] < SidesOf(whole)[at] && SidesOf(box)[at] > SidesOf(tile)[at] - (double)rule["edge_margin"]!;

    IEnumerable<int> StartsAlong(int length)
    {
        int travel = Math.Max(length - side, 0), stride = side - (int)rule["overlap"]!;
        int moves = (travel + stride - 1) / stride;
        return Enumerable.Range(0, moves + 1).Select(move => travel * move / Math.Max(moves, 1));
    }

    public List<Detection> Detect(Func<Mat, List<Detection>> run)
    {
        var tiles = StartsAlong(rgb.Rows)
            .SelectMany(y => StartsAlong(rgb.Cols).Select(x => new Box(x, y, x + side, y + side) & whole)).ToList();
        var pieces = new List<Piece>();
        foreach (var tile in tiles)
        {
            using var pixels = rgb.SubMat((int)tile.Y1, (int)tile.Y2, (int)tile.X1, (int)tile.X2);
            var kept = run(pixels)
                .TakeWhile((one, rank) => rank < (int)rule["most_per_tile"]! || one.Score >= (double)rule["uncapped"]!);
            foreach (var one in kept.Select(own => Shifted(own, (float)tile.X1, (float)tile.Y1)))
            {
                var box = one.Box;
                bool ShowsAll(Box other) => (other & tile).Area > 0 && !Enumerable.Range(0, 4).Any(at => IsCut(box, other, at));
                if (ShowsAll(tile) || !tiles.Exists(ShowsAll))
                    pieces.Add(new(one, tile));
            }
        }
        pieces = pieces.OrderByDescending(piece => piece.Found.Score).ToList();
        var objects = new List<Detection>();
        while (pieces.Count > 0)
            objects.Add(Join(TakeObject(pieces, tiles)));
        return objects;
    }

    static Detection Shifted(Detection one, float x, float y) => one with
    {
        Box = one.Box.Shifted(x, y),
        // only for: masks
        Masks = one.Masks.Select(mask => (mask.Shares, mask.Box.Shifted(x, y))).ToArray(),
        // end only
        // only for: keypoints
        Keypoints = one.Keypoints.Select(point => point + new Point3f(x, y, 0)).ToArray(),
        // end only
        // only for: oriented
        Corners = one.Corners.Select(corner => corner + new Point2f(x, y)).ToArray(),
        // end only
    };

    static double IouWithin(Box window, Detection a, Detection b)
    {
        // only for: oriented
        if ((a.Box & b.Box & window).Area > 0)
        {
            double first = Cv2.IntersectConvexConvex(a.Corners, window.Corners, out var part);
            double shared = first > 0 ? Cv2.IntersectConvexConvex(part, b.Corners, out _) : 0;
            return shared > 0 ? shared / (first + Cv2.IntersectConvexConvex(b.Corners, window.Corners, out _) - shared) : 0;
        }
        // end only
        return (a.Box & window).Iou(b.Box & window);
    }

    // only for: oriented
    /// The corners of the rectangle around the points, with its first side along `side`.
    static Point2f[] Around(IEnumerable<Point2f> points, Point2f side)
    {
        float length = MathF.Sqrt(side.X * side.X + side.Y * side.Y), x = side.X / length, y = side.Y / length;
        var turned = points.Select(p => new Point2f(p.X * x + p.Y * y, p.Y * x - p.X * y)).ToArray();
        return new Box(turned.Min(p => p.X), turned.Min(p => p.Y), turned.Max(p => p.X), turned.Max(p => p.Y)).Corners
            .Select(p => new Point2f(p.X * x - p.Y * y, p.X * y + p.Y * x)).ToArray();
    }

    // end only
    /// The best piece and those that agree with it where their tiles overlap, one per tile at most.
    List<Piece> TakeObject(List<Piece> pieces, List<Box> tiles)
    {
        var group = new List<Piece> { pieces[0] };
        for (int next = 0; next < group.Count; ++next)
        {
            var (found, tile) = group[next];
            bool Agrees(Piece other) => other.Found.Label == found.Label &&
                IouWithin(tile & other.Tile, found, other.Found) > (double)rule["least_agreement"]!;
            foreach (var near in tiles.FindAll(one => (one & found.Box).Area > 0 && !group.Exists(piece => piece.Tile == one)))
                if (pieces.Find(other => other.Tile == near && Agrees(other)) is { } match)
                    group.Add(match);
        }
        pieces.RemoveAll(group.Contains);
        return group.OrderByDescending(piece => piece.Found.Score).ToList();
    }

    /// Each side comes from the best piece that was not cut there.
    Detection Join(List<Piece> group)
    {
        var sides = SidesOf(group[0].Found.Box);
        for (int at = 0; at < 4; ++at)
            foreach (var (found, tile) in group)
            {
                sides[at] = Math.Max(sides[at], SidesOf(found.Box)[at]);
                if (!IsCut(found.Box, tile, at))
                    break;
            }
        var best = group[0].Found;
        if (!Enumerable.Range(0, 4).Any(at => IsCut(best.Box, group[0].Tile, at)))
            return best;
        return best with
        {
            Box = new(-sides[0], -sides[1], sides[2], sides[3]),
            // only for: masks
            Masks = group.SelectMany(piece => piece.Found.Masks).ToArray(),
            // end only
            // only for: keypoints
            Keypoints = best.Keypoints.Select((_, at) => group.Select(piece => piece.Found.Keypoints[at]).MaxBy(point => point.Z)).ToArray(),
            // end only
            // only for: oriented
            Corners = Around(group.SelectMany(piece => piece.Found.Corners), best.Corners[1] - best.Corners[0]),
            // end only
        };
    }
}
// end only
