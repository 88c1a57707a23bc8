#include "engine/onnx/model_file.h"
#include "engine/onnx/session.h"
#include "tests/support/qt_test.h"

using namespace headroom;
using namespace headroom::test;
using onnx::Type;

namespace {

/// Joins two of a 2 x 3 input along `axis`.
void writeJoining(const Path& file, const std::string& operation, std::int64_t axis)
{
    onnx::Graph graph;
    const onnx::Value input = graph.addInput("in", Type::Float, {2, 3});
    graph.addOutput("out",
                    graph.addNode(operation, {input, input}, {{"axis", axis}}, {Type::Float})[0],
                    {"rows", "columns"});
    onnx::writeModel(file, graph, {{"selection", R"({"candidates":7,"max_iou":0.5,"most":3})"}});
}

} // namespace

class ModelFileTest : public QObject {
    Q_OBJECT

private slots:
    void aSoundGraphLoadsWithItsMetadata()
    {
        const Scratch scratch;
        writeJoining(scratch / "a.onnx", "Concat", -1);
        QVERIFY(!errorOf([&] { onnx::checkModel(scratch / "a.onnx"); }));
        QCOMPARE(onnx::Session(scratch / "a.onnx").postprocessOptions().candidates, 7);
    }

    void anUnsoundOneIsRefused()
    {
        const Scratch scratch;
        writeJoining(scratch / "operation.onnx", "Join", 0);
        writeJoining(scratch / "axis.onnx", "Concat", 2);
        scratch.write("text.onnx", "no model");
        for (const char* name : {"operation.onnx", "axis.onnx", "text.onnx"})
            VERIFY_CONTAINS(errorOf([&] { onnx::checkModel(scratch / name); }).value().what(),
                            "cannot load the exported model");
    }
};

QTEST_GUILESS_MAIN(ModelFileTest)
#include "model_file_test.moc"
