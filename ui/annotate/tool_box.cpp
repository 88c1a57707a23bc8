#include "ui/annotate/tool_box.h"

#include "engine/commands/prediction/suggest.h"
#include "ui/annotate/canvas.h"
#include "ui/annotate/tools/box_tool.h"
#include "ui/annotate/tools/brush_tool.h"
#include "ui/annotate/tools/handle_tool.h"
#include "ui/annotate/tools/keypoint_tool.h"
#include "ui/annotate/tools/polygon_tool.h"
#include "ui/annotate/tools/rotated_box_tool.h"
#include "ui/annotate/tools/segment_tool.h"
#include "ui/annotate/tools/select_tool.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/theme.h"

#include <QActionGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QSpinBox>

namespace headroom::ui {

ToolBox::ToolBox(Document& document, ImageEditor& editor, Canvas& canvas, QWidget* page)
    : m_canvas(canvas),
      m_page(page),
      m_assistant(document),
      m_modes(new QActionGroup(this)),
      m_brushSize(new QSpinBox),
      m_labelMap(new QCheckBox(tr("Label map"))),
      m_kind(new QComboBox)
{
    setLayout(row({}));
    layout()->setSpacing(3);
    addModes(editor);
    addOptions();
    m_modes->actions().front()->trigger();

    connect(&m_assistant, &SegmentAssistant::answered, &canvas, qOverload<>(&QWidget::update));
    connect(&m_assistant, &SegmentAssistant::statusChanged, this, [this](const QString& status) {
        m_status = status;
        emit hintChanged();
    });
    connect(&document, &Document::opened, this,
            [this, &document] { suitProject(document.dataset()); });
}

void ToolBox::addMode(Mode mode, const QString& name, const QKeySequence& key, const QString& hint,
                      const std::vector<Tool*>& tools)
{
    QAction* choice = action(m_page, tr("%1 tool").arg(name), {key}, [=, this] {
        m_canvas.useTools(tools);
        m_hint = hint;
        enter(mode);
    });
    choice->setIconText(name);
    choice->setCheckable(true);
    QWidget* button = buttonFor(m_modes->addAction(choice));
    layout()->addWidget(button);
    // The style alone hardly shows a checked button in the dark theme.
    connect(choice, &QAction::toggled, button, [button](bool isChecked) {
        QPalette palette;
        if (isChecked) {
            palette.setColor(QPalette::Button, accentColour());
            palette.setColor(QPalette::ButtonText, Qt::white);
        }
        button->setPalette(palette);
    });
}

void ToolBox::addModes(ImageEditor& editor)
{
    const auto add = [this](std::unique_ptr<Tool> tool) {
        return &m_canvas.addTool(std::move(tool));
    };
    Tool* handles = add(std::make_unique<HandleTool>(editor));
    Tool* select = add(std::make_unique<SelectTool>(editor));
    Tool* box = add(std::make_unique<BoxTool>(editor));
    Tool* brush = add(std::make_unique<BrushTool>(editor, m_options));
    addMode(Mode::Box, tr("Box"), tr("V"),
            tr("Drag to draw a box. Click an object to select it, then drag it or its handles."),
            {handles, select, box});
    addMode(Mode::Polygon, tr("Polygon"), tr("G"),
            tr("Click or trace the outline; Enter closes it. Shift+click deletes a vertex or "
               "starts a hole."),
            {handles, add(std::make_unique<PolygonTool>(editor)), select});
    addMode(Mode::Brush, tr("Brush"), tr("M"),
            tr("Paint a mask. Strokes that touch the selected one add to it; Esc starts another."),
            {brush, select});
    addMode(Mode::Eraser, tr("Eraser"), tr("Shift+M"),
            tr("Erase from a mask. [ and ] change the size."), {brush, select});
    addMode(Mode::RotatedBox, tr("Rotated"), tr("O"),
            tr("Drag along one side, then click on the opposite side."),
            {handles, add(std::make_unique<RotatedBoxTool>(editor)), select});
    addMode(Mode::Keypoints, tr("Keypoints"), tr("K"),
            tr("Click each keypoint as it is named; with Shift if it is hidden. Q skips one."),
            {handles, add(std::make_unique<KeypointTool>(editor)), select});
    addMode(Mode::Segment, tr("Click to segment"), tr("C"),
            tr("Click an object or drag a box around it. Shift+click adds, Ctrl+click takes away."),
            {add(std::make_unique<SegmentTool>(editor, m_assistant, m_options)), select});
    action(m_page, tr("Start a new box, even on top of another"), {tr("W"), tr("R")},
           [this, box] { m_canvas.prefer(*box); });
}

void ToolBox::addOptions()
{
    m_brushSize->setRange(2, 300);
    m_brushSize->setValue(m_options.brushSize);
    m_brushSize->setPrefix(tr("Size "));
    m_brushSize->setAccessibleName(tr("Brush size"));
    m_labelMap->setObjectName("labelMap");
    m_labelMap->setToolTip(
        tr("Give pixels to classes, for semantic segmentation, rather than to single objects"));
    m_kind->setObjectName("segmentedKind");
    m_kind->setAccessibleName(tr("What a click makes"));
    m_kind->addItems({tr("as a box"), tr("as a polygon"), tr("as a mask"),
                      tr("as a rotated box")}); // As in `ShapeKind`.
    auto* line = static_cast<QBoxLayout*>(layout());
    line->addSpacing(8);
    for (QWidget* option : std::initializer_list<QWidget*>{m_kind, m_brushSize, m_labelMap}) {
        option->setFocusPolicy(Qt::TabFocus);
        option->setMaximumHeight(
            line->itemAt(0)->sizeHint().height()); // Or it would move the canvas.
        line->addWidget(option);
    }
    line->addStretch();

    connect(m_brushSize, &QSpinBox::valueChanged, this, [this](int size) {
        m_options.brushSize = size;
        m_canvas.update();
    });
    connect(m_labelMap, &QCheckBox::toggled, this,
            [this](bool on) { m_options.paintsLabelMap = on; });
    connect(m_kind, &QComboBox::currentIndexChanged, this, [this](int index) {
        m_options.segmentedKind = static_cast<ShapeKind>(index);
        enter(m_mode);
    });
    action(m_page, tr("Smaller brush"), {tr("[")},
           [this] { m_brushSize->setValue(m_brushSize->value() * 4 / 5); });
    action(m_page, tr("Larger brush"), {tr("]")},
           [this] { m_brushSize->setValue(m_brushSize->value() * 5 / 4 + 1); });
}

void ToolBox::enter(Mode mode)
{
    const bool isNew = std::exchange(m_mode, mode) != mode;
    const bool brushes = mode == Mode::Brush || mode == Mode::Eraser;
    static const std::map<Mode, ShapeKind> drawnKinds{{Mode::Polygon, ShapeKind::Polygon},
                                                      {Mode::Brush, ShapeKind::Bitmap},
                                                      {Mode::RotatedBox, ShapeKind::RotatedBox}};
    if (isNew && drawnKinds.contains(mode))
        m_kind->setCurrentIndex(static_cast<int>(drawnKinds.at(mode)));
    m_options.brushMode = mode == Mode::Eraser ? BrushMode::Erase : BrushMode::Paint;
    m_kind->setVisible(mode == Mode::Segment);
    m_brushSize->setVisible(brushes);
    m_labelMap->setVisible(brushes ||
                           (mode == Mode::Segment && m_options.segmentedKind == ShapeKind::Bitmap));
    if (isNew)
        m_assistant.encodeAhead(mode == Mode::Segment ? m_expected : std::vector<Path>());
    emit hintChanged();
}

void ToolBox::expect(std::vector<Path> files)
{
    if (std::exchange(m_expected, std::move(files)) != m_expected && m_mode == Mode::Segment)
        m_assistant.encodeAhead(m_expected);
}

void ToolBox::suitProject(const Dataset& dataset)
{
    m_kind->setCurrentIndex(
        static_cast<int>(dataset.boxCount() > 0 ? usualKindOf(dataset) : ShapeKind::Bitmap));
    m_labelMap->setChecked(std::ranges::any_of(dataset.images, &Image::hasLabelMap));
}

} // namespace headroom::ui

#include "moc_tool_box.cpp"
