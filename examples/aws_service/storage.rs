//! Buckets and queues, with the settings that each should have.

use terrabind::prelude::*;
use terrabind_aws::resource::*;

/// Private, and with its versions kept.
pub fn bucket(stack: &mut Stack, prefix: &str) -> S3Bucket {
    let bucket = S3Bucket::new(stack, "bucket", |b| b.bucket_prefix(prefix).prevent_destroy(true));
    S3BucketVersioning::new(stack, "bucket", |v| {
        v.bucket(bucket.id()).versioning_configuration(|c| c.status("Enabled"))
    });
    S3BucketPublicAccessBlock::new(stack, "bucket", |p| {
        p.bucket(bucket.id())
            .block_public_acls(true)
            .block_public_policy(true)
            .ignore_public_acls(true)
            .restrict_public_buckets(true)
    });
    bucket
}

/// With a second queue for what fails, and an alarm on that.
pub fn queue(stack: &mut Stack) -> SqsQueue {
    let failed = SqsQueue::new(stack, "failed", |q| q.message_retention_seconds(14 * 24 * 3600));
    let topic = SnsTopic::new(stack, "alarms", |t| t);
    CloudwatchMetricAlarm::new(stack, "failed", |a| {
        a.alarm_name(template!("{}-is-not-empty", failed.name()))
            .namespace("AWS/SQS")
            .metric_name("ApproximateNumberOfMessagesVisible")
            .dimensions([("QueueName", failed.name())])
            .statistic("Maximum")
            .comparison_operator("GreaterThanThreshold")
            .threshold(0)
            .period(300)
            .evaluation_periods(1)
            .alarm_actions([topic.arn()])
    });
    let redrive = value!({ "deadLetterTargetArn": failed.arn(), "maxReceiveCount": 5 });
    SqsQueue::new(stack, "queue", |q| q.redrive_policy(functions::jsonencode(redrive)))
}
