#include "ui/annotate/canvas.h"

#include "ui/annotate/minimap.h"

#include <QKeyEvent>

namespace headroom::ui {
namespace {

/// In the screen's pixels. Less is a click that slipped.
constexpr double leastDrag = 4;
constexpr int largestPicture = 8192;

} // namespace

Canvas::Canvas(ImageEditor& editor, QWidget* parent) : QWidget(parent), m_editor(editor)
{
    setAccessibleName(tr("Image"));
    setMinimumSize(320, 240);
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setContextMenuPolicy(Qt::PreventContextMenu);
    new Minimap(*this);
    connect(&m_pictures, &PictureCache::loaded, this, &Canvas::showPicture);
    connect(&editor, &ImageEditor::imageChanged, this, [this] {
        cancelGestures();
        m_hasPicture = false;
        m_pictures.dropRequests();
        if (isVisible())
            showPicture();
    });
    connect(&editor, &ImageEditor::changed, this, [this] {
        if (!m_editor.image())
            cancelGestures();
        m_highlight.reset();
        m_resting = {};
        update();
    });
}

std::optional<Picture> Canvas::pictureOf(const Image& image)
{
    const PixelMapping& mapping = m_editor.dataset().mapping;
    return m_pictures.get(pictureKey(image.file, mapping), [file = image.file, mapping] {
        return loadPicture(file, mapping, largestPicture);
    });
}

void Canvas::showPicture()
{
    if (m_hasPicture || !m_editor.image())
        return;
    const Picture picture = pictureOf(*m_editor.image()).value_or(Picture());
    m_hasPicture = !picture.image.isNull();
    m_viewport.setImage(picture.image, m_editor.image()->size);
    m_resting = {};
    if (std::exchange(m_problem, picture.problem) != picture.problem || m_hasPicture)
        update();
    if (m_hasPicture)
        emit pictureShown();
    emit viewChanged();
}

void Canvas::changeView(const std::function<void(Viewport&)>& change)
{
    change(m_viewport);
    m_resting = {};
    update();
    emit viewChanged();
}

void Canvas::useTools(std::vector<Tool*> tools)
{
    cancelGestures();
    hover(std::nullopt);
    m_preferred = nullptr;
    m_inUse = std::move(tools);
    update();
}

void Canvas::prefer(Tool& tool)
{
    m_preferred = &tool;
    if (m_mouse && m_editor.image())
        hover(pointerAt(*m_mouse, {}));
}

bool Canvas::cancelGestures()
{
    m_active = nullptr;
    return std::ranges::count_if(m_tools, &Tool::cancel) > 0;
}

void Canvas::cancel()
{
    m_preferred = nullptr;
    if (!cancelGestures())
        m_editor.select({});
    update();
}

void Canvas::highlight(const Box& box)
{
    showPicture();
    m_highlight = box;
    changeView([&box](Viewport& view) { view.focusOn(box); });
}

void Canvas::resizeEvent(QResizeEvent* /*event*/)
{
    changeView([this](Viewport& view) { view.setArea(size(), devicePixelRatio()); });
}

std::vector<Tool*> Canvas::toolsInOrder() const
{
    if (!m_hasPicture || !m_editor.image())
        return {};
    std::vector<Tool*> tools = m_inUse;
    if (Tool* first = m_active ? m_active : m_preferred) {
        std::erase(tools, first);
        tools.insert(tools.begin(), first);
    }
    return tools;
}

Pointer Canvas::pointerAt(QPointF position, Qt::KeyboardModifiers modifiers) const
{
    return {m_viewport.toImage(position), m_viewport.zoom(), modifiers, m_hasMoved,
            m_viewport.visible()};
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    m_mouse = event->position();
    if (event->buttons() == event->button()) {
        m_pressedAt = event->position();
        m_hasMoved = false;
    }
    if (event->button() != Qt::LeftButton)
        return;
    if (m_active && !m_active->isUnfinished())
        cancelGestures(); // Its release never came.
    const std::vector<Tool*> tools = toolsInOrder();
    const auto taker = std::ranges::find_if(tools, [&](Tool* tool) {
        return tool->press(pointerAt(event->position(), event->modifiers()));
    });
    m_active = taker == tools.end() ? nullptr : *taker;
    m_preferred = nullptr;
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF by = event->position() - m_mouse.value_or(event->position());
    m_mouse = event->position();
    m_hasMoved = m_hasMoved || (event->position() - m_pressedAt).manhattanLength() >= leastDrag;
    if (event->buttons().testAnyFlags(Qt::MiddleButton | Qt::RightButton))
        changeView([by](Viewport& view) { view.pan(by); });
    else if (m_active)
        m_active->move(pointerAt(event->position(), event->modifiers()));
    else
        hover(pointerAt(event->position(), event->modifiers()));
    update();
}

void Canvas::hover(const std::optional<Pointer>& pointer)
{
    std::optional<Qt::CursorShape> shape;
    for (Tool* tool : pointer ? toolsInOrder() : m_inUse) {
        const std::optional<Qt::CursorShape> own =
            pointer && !shape ? tool->cursorAt(*pointer) : std::nullopt;
        tool->hover(own ? pointer : std::nullopt);
        shape = own ? own : shape;
    }
    setCursor(shape.value_or(Qt::ArrowCursor));
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && m_active) {
        Tool* tool = std::exchange(m_active, nullptr);
        tool->release(pointerAt(event->position(), event->modifiers()));
        m_active = tool->isUnfinished() ? tool : nullptr;
    } else if (event->button() == Qt::RightButton && !m_hasMoved && !m_active &&
               !toolsInOrder().empty()) {
        const Pointer pointer = pointerAt(event->position(), {});
        const Annotation* under = m_editor.objectAt(pointer.position, pointer.reach() / 2);
        if (!under || !m_editor.selection().contains(under->id))
            m_editor.chooseAt(pointer.position, pointer.reach() / 2);
        emit menuWanted(event->globalPosition().toPoint());
    }
    update();
}

bool Canvas::stepsBack(const QKeyEvent& event) const
{
    return m_active && m_active->isUnfinished() &&
           (event.key() == Qt::Key_Backspace || event.key() == Qt::Key_Delete ||
            event.matches(QKeySequence::Undo));
}

bool Canvas::event(QEvent* event)
{
    if (event->type() == QEvent::ShortcutOverride && stepsBack(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    return QWidget::event(event);
}

void Canvas::wheelEvent(QWheelEvent* event)
{
    changeView([event](Viewport& view) {
        view.zoomAt(event->position(), std::pow(1.25, event->angleDelta().y() / 120.0));
    });
}

void Canvas::keyPressEvent(QKeyEvent* event)
{
    const bool wasUnfinished = m_active && m_active->isUnfinished();
    const bool isStepBack = stepsBack(*event);
    if (isStepBack)
        m_active->stepBack();
    const bool isTaken = isStepBack || std::ranges::any_of(toolsInOrder(), [event](Tool* tool) {
                             return tool->key(*event);
                         });
    if (wasUnfinished && m_active && !m_active->isUnfinished())
        cancelGestures();
    if (isTaken)
        update();
    else if (const Point by = arrowStep(*event); by != Point())
        changeView([by](Viewport& view) { view.pan(-40 * QPointF(by.x, by.y)); });
    else
        QWidget::keyPressEvent(event);
}

void Canvas::leaveEvent(QEvent* /*event*/)
{
    m_mouse.reset();
    hover(std::nullopt);
    update();
}

void Canvas::paintLayers()
{
    if (!m_resting.isNull() && m_resting.devicePixelRatio() == devicePixelRatio())
        return;
    m_viewport.setArea(size(), devicePixelRatio());
    m_resting = m_viewport.backdrop();
    OverlayPainter(&m_resting, rect(), m_editor, m_viewport.transform()).paintResting();
    m_withSelection = m_resting;
    if (!m_editor.selection().empty())
        OverlayPainter(&m_withSelection, rect(), m_editor, m_viewport.transform())
            .paintSelected(m_editor.selectedObjects());
}

void Canvas::paintEvent(QPaintEvent* /*event*/)
{
    showPicture();
    if (!m_editor.image() || !m_hasPicture) {
        QPainter painter(this);
        painter.fillRect(rect(), Viewport::ground);
        painter.setPen(Qt::lightGray);
        painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap,
                         m_editor.image() ? m_problem : m_hint);
        return;
    }
    paintLayers();
    QPainter(this).drawImage(
        0, 0, m_active && m_active->isMovingSelection() ? m_resting : m_withSelection);
    OverlayPainter painter(this, rect(), m_editor, m_viewport.transform());
    for (const Tool* tool : toolsInOrder())
        tool->paint(painter);
    if (m_highlight)
        painter.paintHighlight(*m_highlight);
    if (m_mouse)
        painter.paintCrosshair(*m_mouse);
}

} // namespace headroom::ui

#include "moc_canvas.cpp"
