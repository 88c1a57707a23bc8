#pragma once

#include "ui/annotate/overlay_painter.h"

#include <QKeyEvent>

namespace headroom::ui {

/// The mouse, as a tool sees it.
struct Pointer {
    Point position;  ///< In the image's pixels.
    double zoom = 1; ///< Pixels of the screen per pixel of the image.
    Qt::KeyboardModifiers modifiers;
    bool isDragging = false; ///< It has moved further since the press than a click may slip.
    Box visible;             ///< The part of the image that is in view.

    /// How near counts as touching, in the image's pixels.
    double reach() const { return 6 / zoom; }
    bool holds(Qt::KeyboardModifier modifier) const { return modifiers.testFlag(modifier); }
    /// The nearest place within an image.
    Point within(Size image) const
    {
        return {std::clamp<double>(position.x, 0, image.width),
                std::clamp<double>(position.y, 0, image.height)};
    }
};

/// The direction of an arrow key, ten times as long with Shift. Zero for any other key.
inline Point arrowStep(const QKeyEvent& event)
{
    const double length = event.modifiers().testFlag(Qt::ShiftModifier) ? 10 : 1;
    const auto along = [&](Qt::Key less, Qt::Key more) {
        return event.key() == less ? -length : event.key() == more ? length : 0;
    };
    return {along(Qt::Key_Left, Qt::Key_Right), along(Qt::Key_Up, Qt::Key_Down)};
}

/// One way of working on an image. The canvas offers a press or a key to its tools in turn, and the
/// one that takes a press gets the moves and the release that follow.
///
/// A tool keeps an unfinished gesture to itself, and makes one edit of it through the editor. Other
/// edits may arrive meanwhile, so it refers to objects by their ids. It is called only while the
/// editor has an image, except to cancel.
class Tool {
public:
    virtual ~Tool() = default;

    /// These two return whether the tool takes the event.
    virtual bool press(const Pointer& pointer) = 0;
    virtual bool key(const QKeyEvent& /*event*/) { return false; }
    virtual void move(const Pointer& pointer) = 0;
    virtual void release(const Pointer& pointer) = 0;
    /// Asked after each release. A gesture of several clicks says yes, and goes on getting every
    /// press, key and move first.
    virtual bool isUnfinished() const { return false; }
    /// Takes back the last click of an unfinished gesture.
    virtual void stepBack() {}
    /// Where the mouse is while no gesture goes on. Empty once it has left.
    virtual void hover(const std::optional<Pointer>& /*pointer*/) {}
    /// If so, it paints the selected objects itself.
    virtual bool isMovingSelection() const { return false; }
    /// Abandons the gesture, and returns whether there was one.
    virtual bool cancel() = 0;
    virtual void paint(OverlayPainter& painter) const = 0;
    /// Empty where it would not take a press.
    virtual std::optional<Qt::CursorShape> cursorAt(const Pointer& pointer) const = 0;
};

} // namespace headroom::ui
