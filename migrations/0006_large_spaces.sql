-- With more than 2,000 parameters, a trial has a hash in place of its vectors.
ALTER TABLE tunefarm_data.trials ALTER a DROP NOT NULL, ALTER b DROP NOT NULL, ADD vectors_hash bigint;

-- The vectors of such a verification trial are a checkpoint and the start. Those of such a tuning trial
-- stay null, because only the optimiser can give them again.
CREATE VIEW tunefarm_data.trial_vectors AS
SELECT t.experiment_id, t.number, t.seed, t.turn_ms,
       coalesce(t.a, (SELECT c.vector FROM tunefarm_data.attempts a
                      JOIN tunefarm_data.checkpoints c ON (c.experiment_id, c.games) = (a.experiment_id, a.tune_games)
                      WHERE (a.experiment_id, a.attempt) = (t.experiment_id, t.attempt))) AS a,
       coalesce(t.b, (SELECT array_agg(start ORDER BY position) FROM tunefarm_data.parameters p
                      WHERE p.experiment_id = t.experiment_id AND t.attempt IS NOT NULL)) AS b
FROM tunefarm_data.trials t;

-- Each subscript would read the whole of a long stored array again, so these views unnest their vectors.
CREATE OR REPLACE VIEW best_parameters AS
SELECT s.name AS experiment, p.name AS parameter, tunefarm_data.shown(p.numbers, p.start) AS start_value,
       tunefarm_data.shown(p.numbers, v.tuned) AS tuned_value,
       tunefarm_data.shown(p.numbers, v.used) AS value,
       s.verdict, s.elo, s.elo_low, s.elo_high, s.turn_ms,
       CASE WHEN p.choices IS NULL THEN p.min END AS min_value,
       CASE WHEN p.choices IS NULL THEN p.max END AS max_value, p.type, p.scale, p.position, p.choices,
       CASE WHEN p.choices IS NOT NULL THEN p.choices[v.used::int + 1] END AS choice,
       f.finding AS effect,
       CASE WHEN p.choices IS NULL OR f.low = f.high THEN tunefarm_data.shown(p.numbers, f.low) END AS rough_low,
       CASE WHEN p.choices IS NULL OR f.low = f.high THEN tunefarm_data.shown(p.numbers, f.high) END AS rough_high,
       f.importance, f.gain, f.gain_low, f.gain_high, f.longer_turns
FROM tunefarm_data.standings s
CROSS JOIN LATERAL unnest(s.vector, s.used) WITH ORDINALITY AS v (tuned, used, position)
-- OFFSET 0 makes this an index lookup for each value, whatever the planner believes about a new table's size.
CROSS JOIN LATERAL (SELECT * FROM tunefarm_data.parameters WHERE (experiment_id, position) = (s.id, v.position) OFFSET 0) p
LEFT JOIN LATERAL (SELECT * FROM tunefarm_data.effects WHERE (experiment_id, position) = (s.id, v.position) OFFSET 0) f ON true
ORDER BY s.name, p.position;

CREATE OR REPLACE VIEW game_results AS
SELECT e.name AS experiment, CASE WHEN r.attempt IS NULL THEN 'tune' ELSE 'verify' END AS phase,
       r.attempt, g.trial, g.id AS game_id, t.seed,
       cardinality(g.sides) AS players, (seat.number - 1)::int AS seat, seat.side,
       (SELECT jsonb_object_agg(p.name, CASE
                   WHEN p.choices IS NOT NULL AND p.numbers IS NULL THEN to_jsonb(p.choices[own.value::int + 1])
                   ELSE to_jsonb(tunefarm_data.shown(p.numbers, own.value)) END)
        FROM unnest(CASE seat.side WHEN 'A' THEN t.a WHEN 'B' THEN t.b END) WITH ORDINALITY AS own (value, position)
        JOIN tunefarm_data.parameters p ON (p.experiment_id, p.position) = (e.id, own.position)) AS parameters,
       seat.score, seat.rank, seat.failure, seat.stderr, w.name AS worker,
       w.quarantine IS NOT NULL AS flagged, tunefarm_data.unpacked_moves(g.moves) AS moves
FROM tunefarm_data.games g
JOIN tunefarm_data.experiments e ON e.id = g.experiment_id
LEFT JOIN tunefarm_data.trial_vectors t ON (t.experiment_id, t.number) = (g.experiment_id, g.trial)
LEFT JOIN tunefarm_data.results r ON (r.experiment_id, r.trial) = (g.experiment_id, g.trial)
LEFT JOIN tunefarm_data.workers w ON w.id = r.worker_id
CROSS JOIN LATERAL unnest(g.sides, g.scores, g.ranks, g.failures, g.stderrs)
    WITH ORDINALITY AS seat (side, score, rank, failure, stderr, number);

CREATE OR REPLACE VIEW set_aside_trials AS
SELECT e.name AS experiment, a.trial, t.seed, a.reason,
       (SELECT jsonb_object_agg(p.name, jsonb_build_array(v.a, v.b))
        FROM unnest(t.a, t.b) WITH ORDINALITY AS v (a, b, position)
        JOIN tunefarm_data.parameters p ON (p.experiment_id, p.position) = (e.id, v.position)) AS parameters
FROM tunefarm_data.set_aside a
JOIN tunefarm_data.experiments e ON e.id = a.experiment_id
JOIN tunefarm_data.trial_vectors t ON (t.experiment_id, t.number) = (a.experiment_id, a.trial);

CREATE OR REPLACE VIEW parameter_history AS
SELECT e.name AS experiment, c.games, p.name AS parameter, tunefarm_data.shown(p.numbers, v.value) AS value
FROM tunefarm_data.checkpoints c
JOIN tunefarm_data.experiments e ON e.id = c.experiment_id
CROSS JOIN LATERAL unnest(c.vector) WITH ORDINALITY AS v (value, position)
JOIN tunefarm_data.parameters p ON (p.experiment_id, p.position) = (e.id, v.position);
