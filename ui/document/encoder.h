#pragma once

#include <QThreadPool>
#include <QTimer>

#include "core/segment/model.h"

namespace tapcut {

/// Gets the pretrained network ready off the interface thread: its weights first, then the overview of the
/// image on screen, and when there is time that of the next.
class Encoder : public QObject {
    Q_OBJECT

public:
    enum class State {
        Unwanted,
        Loading,
        Downloading,
        Ready,
        Missing,
    };

    Encoder();
    ~Encoder() override;

    State state() const { return state_; }
    /// Why the weights are missing; empty if they are not, or if the person cancelled.
    const QString& failure() const { return failure_; }
    /// Whether the model in use asks the network. If so the weights are loaded, or tried again.
    void setWanted(bool wanted);
    void cancelDownload() { stopLoading_ = true; }

    void encode(std::shared_ptr<const Image> image);
    void encodeAhead(std::shared_ptr<const Image> image);
    /// Work ahead gives way to the person's.
    void noteActivity();

    /// The model with the network, or its stand-in if the weights are not to be had soon. Null while they
    /// load.
    std::shared_ptr<const Model> usable(const std::shared_ptr<const Model>& model);
    /// Whether the model can answer for the image on screen without waiting. If not, changed() will follow.
    bool isReadyFor(const std::shared_ptr<const Model>& model);

signals:
    void changed();
    void downloaded(double share);
    /// The weights have come, after the classic model has served.
    void arrived();
    void failed(const QString& message);
    void failureOutdated(const QString& message);

private:
    void finishLoading(const std::shared_ptr<const Sam>& sam, const QString& failure);
    bool isEncoded(const Image& image) const;
    void schedule();

    State state_ = State::Unwanted;
    QString failure_;
    bool wanted_ = false;
    bool awaited_ = false;  ///< By a job from before a change of model.
    bool classicServed_ = false;
    std::shared_ptr<const Sam> sam_;
    std::pair<std::shared_ptr<const Model>, std::shared_ptr<const Model>> lastUsable_;
    std::shared_ptr<const Image> shown_;
    std::shared_ptr<const Image> ahead_;
    std::shared_ptr<const Image> running_;
    std::string
        hopeless_;  ///< The id of an image whose encoding failed. A solver meets that again, and tells of it.
    QTimer quiet_;
    std::atomic<bool> stopLoading_ = false;
    std::atomic<bool> stopEncoding_ = false;
    QThreadPool thread_;
};

}  // namespace tapcut
