-- The turn times of tuning, if there are several.
ALTER TABLE tunefarm_data.experiments ADD ladder_ms float8[] NOT NULL DEFAULT '{}';

-- Null if the trial has the turn time of its phase's clock.
ALTER TABLE tunefarm_data.trials ADD turn_ms float8;

-- Null in verification, and if a bot failed.
ALTER TABLE tunefarm_data.results ADD score_margin float8;

ALTER TABLE tunefarm_data.attempts
    -- Null if it has the turn time of the experiment's verification clock.
    ADD turn_ms float8,
    ADD tuning_end text,
    -- Why an automatic budget has ended it.
    ADD conclusion text;

ALTER TABLE tunefarm_data.effects
    ADD importance text,
    -- The Elo that the change from the start value has brought.
    ADD gain float8,
    ADD gain_low float8,
    ADD gain_high float8,
    ADD longer_turns text,
    -- The Elo that a step over the whole range would cost. A later experiment starts from it.
    ADD curvature float8;

CREATE OR REPLACE VIEW tunefarm_data.standings AS
SELECT e.id, e.name,
       -- That of the verdict, or else that of the next attempt.
       coalesce(CASE WHEN judged.verdict IS NULL THEN (e.budget ->> 'verify_turn_ms')::float8 ELSE judged.turn_ms END, e.turn_ms) AS turn_ms,
       latest.vector,
       CASE WHEN verified.elo > 0 THEN verified.vector ELSE start.vector END AS used,
       CASE WHEN p.stage = 'finished' AND p.budget = e.budget THEN 'finished'
            WHEN e.control <> 'run' THEN e.control
            WHEN NOT coalesce(e.asked_at >= (SELECT since FROM tunefarm_data.live_scheduler), false) THEN 'stopped'
            WHEN p.stage = 'finished' THEN 'tuning'
            ELSE p.stage END AS state,
       coalesce(judged.verdict, 'unverified') AS verdict, judged.elo, judged.elo_low, judged.elo_high
FROM tunefarm_data.experiments e
JOIN tunefarm_data.progress p ON p.experiment_id = e.id
CROSS JOIN LATERAL (
    SELECT * FROM tunefarm_data.checkpoints c WHERE c.experiment_id = e.id ORDER BY games DESC LIMIT 1
) latest
LEFT JOIN LATERAL (
    SELECT * FROM tunefarm_data.attempts a
    WHERE a.experiment_id = e.id AND a.tune_games = latest.games AND a.verdict IS NOT NULL
    ORDER BY attempt DESC LIMIT 1
) judged ON NOT judged.is_void
CROSS JOIN LATERAL (
    SELECT coalesce(array_agg(start ORDER BY position), '{}') AS vector
    FROM tunefarm_data.parameters WHERE experiment_id = e.id
) start
LEFT JOIN LATERAL (
    SELECT a.elo, c.vector
    FROM tunefarm_data.verdicts a
    JOIN tunefarm_data.checkpoints c ON (c.experiment_id, c.games) = (a.experiment_id, a.tune_games)
    WHERE a.experiment_id = e.id
    ORDER BY attempt DESC LIMIT 1
) verified ON true;

CREATE OR REPLACE VIEW best_parameters AS
SELECT s.name AS experiment, p.name AS parameter, tunefarm_data.shown(p.numbers, p.start) AS start_value,
       tunefarm_data.shown(p.numbers, s.vector[p.position]) AS tuned_value,
       tunefarm_data.shown(p.numbers, s.used[p.position]) AS value,
       s.verdict, s.elo, s.elo_low, s.elo_high, s.turn_ms,
       CASE WHEN p.choices IS NULL THEN p.min END AS min_value,
       CASE WHEN p.choices IS NULL THEN p.max END AS max_value, p.type, p.scale, p.position, p.choices,
       CASE WHEN p.choices IS NOT NULL THEN p.choices[s.used[p.position]::int + 1] END AS choice,
       f.finding AS effect,
       CASE WHEN p.choices IS NULL OR f.low = f.high THEN tunefarm_data.shown(p.numbers, f.low) END AS rough_low,
       CASE WHEN p.choices IS NULL OR f.low = f.high THEN tunefarm_data.shown(p.numbers, f.high) END AS rough_high,
       f.importance, f.gain, f.gain_low, f.gain_high, f.longer_turns
FROM tunefarm_data.standings s
JOIN tunefarm_data.parameters p ON p.experiment_id = s.id
LEFT JOIN tunefarm_data.effects f ON (f.experiment_id, f.position) = (s.id, p.position)
ORDER BY s.name, p.position;

CREATE OR REPLACE VIEW experiment_status AS
SELECT e.name AS experiment, s.state, played.tune_games, played.verify_games,
       s.verdict, s.elo, s.elo_low, s.elo_high,
       (e.budget #>> '{tune,games}')::bigint AS tune_budget,
       (e.budget #>> '{verify,games}')::bigint AS verify_budget,
       (e.budget #>> '{tune,seconds}')::float8 AS tune_budget_seconds,
       (e.budget #>> '{verify,seconds}')::float8 AS verify_budget_seconds,
       p.useful_threads, played.cpu_seconds, played.failed_games,
       (SELECT count(*) FROM tunefarm_data.set_aside a WHERE a.experiment_id = e.id) AS set_aside_trials,
       e.priority, e.weight, p.note, e.game, e.bot, e.rival, e.optimizer, e.clock, s.turn_ms, e.created_at,
       ARRAY(SELECT warning FROM tunefarm_data.warnings w WHERE w.experiment_id = e.id ORDER BY position, warning) AS warnings,
       e.budget #> '{tune,is_auto}' IS NOT NULL AS tune_auto, e.budget #> '{verify,is_auto}' IS NOT NULL AS verify_auto, e.ladder_ms
FROM tunefarm_data.experiments e
JOIN tunefarm_data.standings s USING (id)
JOIN experiment_progress p ON p.experiment = e.name
CROSS JOIN LATERAL (
    SELECT coalesce(sum(games) FILTER (WHERE attempt IS NULL), 0) AS tune_games,
           coalesce(sum(games) FILTER (WHERE attempt IS NOT NULL), 0) AS verify_games,
           coalesce(sum(failed_games), 0) AS failed_games,
           coalesce(sum(cpu_seconds), 0) AS cpu_seconds
    FROM tunefarm_data.results r WHERE r.experiment_id = e.id
) played;

CREATE OR REPLACE VIEW verifications AS
SELECT e.name AS experiment, a.attempt, a.tune_games, a.games, 1 - a.error_rate AS confidence,
       coalesce(v.verdict, 'unverified') AS verdict, v.elo, v.elo_low, v.elo_high,
       v.games_to_settle, a.is_void AS voided, test.*,
       a.missing_trials, a.is_decided_by_failures AS decided_by_failures, coalesce(a.warnings, '{}') AS warnings,
       coalesce(a.turn_ms, e.turn_ms) AS turn_ms, a.tuning_end, a.conclusion
FROM tunefarm_data.attempts a
JOIN tunefarm_data.experiments e ON e.id = a.experiment_id
LEFT JOIN tunefarm_data.verdicts v USING (experiment_id, attempt)
CROSS JOIN LATERAL jsonb_to_record(a.test)
    AS test (model text, elo0 float8, elo1 float8, llr float8, llr_low float8, llr_high float8, decision text);
