// Gives each pixel a class, with a model that Headroom exported. Use this code as you like.
//
// In a console project for .NET 8 or later:
//   dotnet add package Microsoft.ML.OnnxRuntime
//   dotnet add package OpenCvSharp4.Windows
//   dotnet run -- MODEL.onnx IMAGE...

using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using Microsoft.ML.OnnxRuntime;
using Microsoft.ML.OnnxRuntime.Tensors;
using OpenCvSharp;

Console.OutputEncoding = new UTF8Encoding(false);
using var session = new InferenceSession(args[0]);
var metadata = session.ModelMetadata.CustomMetadataMap;
var names = JsonNode.Parse(metadata["names"])!.AsArray();
foreach (var file in args.Skip(1))
{
    using var rgb = Read(file);
    var labelMap = Segment(rgb);
    for (var label = 0; label < names.Count; label++)
    {
        var area = labelMap.Count(own => own == label);
        if (area > 0)
            Console.WriteLine($"{file}\t{names[label]}\t{area}");
    }
}

// The image upright, in 8-bit RGB.
Mat Read(string name)
{
    // only for: bands
    if (Path.GetExtension(name).StartsWith(".tif", StringComparison.OrdinalIgnoreCase))
        throw new ArgumentException($"Save the bands {metadata["bands"]} of {name} as a PNG first");
    // end only
    // Cv2.ImRead cannot open non-ASCII paths on Windows.
    using var image = Cv2.ImDecode(File.ReadAllBytes(name), ImreadModes.Color | ImreadModes.AnyDepth);
    // only for: levels
    if (image.Type() != MatType.CV_8UC3 && JsonNode.Parse(metadata["levels"]) is { } levels)
    {
        double black = (double)levels["black"]!, gain = 255 / ((double)levels["white"]! - black);
        image.ConvertTo(image, MatType.CV_8UC3, gain, -black * gain);
    }
    // end only
    if (image.Empty() || image.Type() != MatType.CV_8UC3)
        throw new ArgumentException($"{name} is no image of the kind that this model learnt");
    return image.CvtColor(ColorConversionCodes.BGR2RGB);
}

// A label for each pixel, in reading order. The one after the last class is the background.
long[] Segment(Mat rgb)
{
    var bytes = new byte[rgb.Rows * rgb.Cols * 3];
    Marshal.Copy(rgb.Data, bytes, 0, bytes.Length);
    var image = new DenseTensor<byte>(bytes, new[] { rgb.Rows, rgb.Cols, 3 });
    using var results = session.Run(new[] { NamedOnnxValue.CreateFromTensor("image", image) });
    return results.First().AsEnumerable<long>().ToArray();
}
