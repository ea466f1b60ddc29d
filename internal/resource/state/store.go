package state

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/jetway-io/jetway/pkg/apis"
)

// ErrConflict means that the state has changed since it was loaded.
var ErrConflict = errors.New("the state was changed by another process")

// A Stored is a record and the version of the Secret that holds it. The version
// is empty for a record that has not been saved.
type Stored struct {
	Record
	Key     Key
	Version string
	// Contested is set while the Secret also holds the seed of another resource.
	Contested bool
	// Terminating is set if someone has deleted the Secret, and only its finalizer keeps it.
	Terminating bool
}

// A Store reads records through a cache, and writes them only if they have not
// changed meanwhile. So a stale read can cost a retry, and never a wrong change.
type Store struct {
	provider, namespace string
	client              kubernetes.Interface
	secrets             typedcore.SecretInterface
	informer            cache.SharedIndexInformer
	changed             func(Key)
	// owns is nil if the state of every resource is cached.
	owns func(Key) bool

	mu sync.Mutex
	// written holds, by name, the Secret as our last write left it, until the
	// cache has caught up. After a deletion it is nil.
	written map[string]*corev1.Secret
	// doubted holds the Secrets of which a conflict has shown that the cache may be wrong.
	doubted map[string]bool
	// pending holds, by Secret name, the writes that have not been answered yet.
	pending map[string]*pendingWrite
}

// NewStore returns the store of one provider. changed is called when someone
// else writes or removes a resource's state.
func NewStore(client kubernetes.Interface, provider, namespace string, changed func(Key)) (*Store, error) {
	s := &Store{
		provider: provider, namespace: namespace, client: client, secrets: client.CoreV1().Secrets(namespace), changed: changed,
		written: map[string]*corev1.Secret{}, doubted: map[string]bool{}, pending: map[string]*pendingWrite{},
	}
	s.informer = coreinformers.NewFilteredSecretInformer(client, namespace, 0,
		indexers(),
		func(o *metav1.ListOptions) { o.LabelSelector = apis.LabelState + "=" + provider })
	err := s.informer.SetTransform(s.pack)
	if err != nil {
		return nil, err
	}
	_, err = s.informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(obj any, initial bool) {
			if secret, ok := obj.(*corev1.Secret); ok && (!initial || doomed(secret) || tentative(secret)) {
				s.notify(obj, false)
			}
		},
		UpdateFunc: func(_, obj any) { s.notify(obj, false) },
		DeleteFunc: func(obj any) { s.notify(obj, true) },
	})
	return s, err
}

// Start fills the cache, and keeps it current until ctx ends.
func (s *Store) Start(ctx context.Context) error {
	go s.informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), s.informer.HasSynced) {
		return fmt.Errorf("cannot list the state Secrets in namespace %s: %w", s.namespace, ctx.Err())
	}
	return nil
}

// Location returns the namespace and name of a resource's state Secret.
func (s *Store) Location(key Key) string { return s.namespace + "/" + key.SecretName() }

func (s *Store) cached(name string) *corev1.Secret {
	obj, _, _ := s.informer.GetStore().GetByKey(s.namespace + "/" + name)
	secret, _ := obj.(*corev1.Secret)
	return secret
}

// known returns our own last write or else the cached Secret, either of which may be nil.
func (s *Store) known(name string) (secret *corev1.Secret, doubted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret, written := s.written[name]
	if !written {
		secret = s.cached(name)
	}
	return secret, s.doubted[name]
}

// get returns nil for a Secret that does not exist. Only the API server can say that.
func (s *Store) get(ctx context.Context, name string, live bool) (*corev1.Secret, error) {
	known, doubted := s.known(name)
	if known != nil && !live && !doubted {
		return known, nil
	}
	secret, err := s.secrets.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret = nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the state: %w", err)
	}
	if doubted && versionOf(secret) == versionOf(known) {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.doubted, name)
	}
	return secret, nil
}

func versionOf(secret *corev1.Secret) string {
	if secret == nil {
		return ""
	}
	return secret.ResourceVersion
}

// LoadIfKnown is Load for a resource that is not expected to have state, and takes the cache's word
// that it has none. Should that be wrong, the first write fails, and the next load finds the state.
func (s *Store) LoadIfKnown(ctx context.Context, key Key) (*Stored, error) {
	if secret, doubted := s.known(key.SecretName()); secret == nil && !doubted && !s.foreign(key) {
		return nil, nil
	}
	return s.Load(ctx, key)
}

// Load returns a resource's state, or nil if it has none.
func (s *Store) Load(ctx context.Context, key Key) (*Stored, error) {
	stored, err := s.load(ctx, key, false)
	if _, ok := errors.AsType[*UnreadableError](err); ok {
		// A cached head may name parts that have since been replaced.
		return s.Reload(ctx, key)
	}
	return stored, err
}

// Reload is Load without the cache.
func (s *Store) Reload(ctx context.Context, key Key) (*Stored, error) { return s.load(ctx, key, true) }

func (s *Store) load(ctx context.Context, key Key, live bool) (*Stored, error) {
	live = live || s.foreign(key)
	head, err := s.get(ctx, key.SecretName(), live)
	if head == nil {
		return nil, err
	}
	if err := checkFormat(head); err != nil {
		return nil, err
	}
	var parts []*corev1.Secret
	for _, name := range partNames(head) {
		part, err := s.get(ctx, name, live)
		if err != nil {
			return nil, err
		}
		if part == nil {
			return nil, unreadable("it goes on in the Secret %s, which is missing", name)
		}
		parts = append(parts, part)
	}
	r, err := decode(head, parts)
	if err != nil {
		return nil, err
	}
	return &Stored{Record: *r, Key: key, Version: head.ResourceVersion, Contested: contested(head, r), Terminating: head.DeletionTimestamp != nil}, nil
}

// Save writes the record as the transitions change it, and returns what is then
// stored. It returns [ErrConflict] if the Secret is no longer at from's Version.
func (s *Store) Save(ctx context.Context, from Stored, transitions ...Transition) (Stored, error) {
	to := from
	to.Record = from.After(transitions...)
	if err := s.write(ctx, &to); err != nil {
		return from, err
	}
	return to, nil
}

// write stores the record and updates its Version.
func (s *Store) write(ctx context.Context, stored *Stored) error {
	head, parts, err := encode(s.provider, stored.Key, &stored.Record)
	if err != nil {
		return err
	}
	if stored.Terminating && stored.Leaving { // It would go with its finalizer.
		head.Finalizers = []string{apis.FinalizerState}
	}
	// Parts that are there before this write belong to the version that it
	// replaces, or to a write that has failed or now must.
	stale := s.parts(head.Name)
	for _, part := range parts {
		if _, err := s.secrets.Create(ctx, part, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("cannot store a part of the state: %w", err)
		}
	}
	defer s.writing(head.Name)()
	var saved *corev1.Secret
	if head.ResourceVersion = stored.Version; stored.Version == "" {
		saved, err = s.secrets.Create(ctx, head, metav1.CreateOptions{})
	} else {
		// This clears the list of field managers, which spares the API server the work of keeping it.
		head.ManagedFields = []metav1.ManagedFieldsEntry{{}}
		saved, err = s.secrets.Update(ctx, head, metav1.UpdateOptions{})
	}
	if err != nil {
		return s.conflictOr(head.Name, err, stored.Version != "")
	}
	// A write that changes nothing makes no new version, and fences no one.
	if saved.ResourceVersion != stored.Version {
		s.wrote(head.Name, saved)
		_ = s.deleteAll(ctx, stale) // The next write tries again.
	}
	stored.Version = saved.ResourceVersion
	return nil
}

func (s *Store) conflictOr(name string, err error, existed bool) error {
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || existed && apierrors.IsNotFound(err) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.doubted[name] = true
		return ErrConflict
	}
	return fmt.Errorf("cannot store the state: %w", err)
}

// heartbeat gives the Secret a new version, to show that its claim's holder lives.
func (s *Store) heartbeat(ctx context.Context, stored *Stored) error {
	patch := fmt.Sprintf(`{"metadata":{"resourceVersion":%q,"annotations":{%q:%q}}}`,
		stored.Version, annotationHeartbeat, time.Now().UTC().Format(time.RFC3339Nano))
	defer s.writing(stored.Key.SecretName())()
	saved, err := s.secrets.Patch(ctx, stored.Key.SecretName(), types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	if err != nil {
		return s.conflictOr(stored.Key.SecretName(), err, true)
	}
	stored.Version = saved.ResourceVersion
	s.wrote(saved.Name, saved)
	return nil
}
