#pragma once

#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;

namespace headroom::ui {

/// A message above a page that does not block the window. Hidden while it has nothing to say.
class Banner : public QFrame {
    Q_OBJECT

public:
    explicit Banner(QWidget* parent = nullptr);

    /// Adds a line to the last few notices on show, or replaces an error.
    void showNotice(const QString& message);
    void showError(const QString& message);
    /// A way on from the current message. Choosing it dismisses the message.
    void offer(const QString& label, const std::function<void()>& action);
    void dismiss();

    QString text() const;

private:
    void paintEvent(QPaintEvent* event) override;
    void present(const QString& message, bool isError);

    QLabel* m_text;
    QHBoxLayout* m_offers;
    bool m_isError = false;
};

} // namespace headroom::ui
